//! The egress proxy: the only way out of a browser. It never decrypts.
//!
//! ```text
//! CONNECT -> token -> name -> lookup -> addresses -> dial -> 200 -> SNI or Host -> relay
//! ```

mod cluster;
mod connect;
mod dial;
mod directory;
mod greeting;
mod proxy;
mod verdict;

pub use cluster::{follow_cluster, serve_canary};
pub use directory::Directory;
pub use proxy::Proxy;
