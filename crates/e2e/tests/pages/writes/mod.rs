//! The request guard. The test plays the gateway, and the site's server says what arrived.

mod hijack;
mod holding;
mod kinds;
pub mod rig;
mod rules;
mod sockets;
