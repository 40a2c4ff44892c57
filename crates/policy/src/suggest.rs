//! The smallest policy that would have allowed a run.
