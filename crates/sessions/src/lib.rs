//! What a session is, and what the gateway needs from whatever runs it.

mod backend;

pub use backend::*;
