//! Command line of gdextest.
