//! Events, test ids, selection rules and result files of gdextest.
