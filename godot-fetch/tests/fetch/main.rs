//! One test binary, so that it is linked once.
//!
//! Nothing here may reach upstream: every fetcher has a mirror, and every URL is loopback or `file://`.

mod archive;
mod child;
mod scene;
mod server;

mod cache;
mod credentials;
mod downloads;
mod environment;
mod layouts;
mod locks;
mod parsers;
mod processes;
mod releases;
mod unpacking;
