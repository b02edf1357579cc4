//! Builds tests, supervises engine processes and reports results.
