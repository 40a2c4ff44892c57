//! The tool catalogue, and the one path for every call.
