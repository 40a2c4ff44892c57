//! What Cloche keeps.
