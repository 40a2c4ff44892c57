//! The egress proxy: the only way out of a browser. It never decrypts.
//!
//! ```text
//! CONNECT -> token -> name -> blocklists -> lookup -> addresses -> dial -> 200 -> SNI or Host -> relay
//! ```

mod blocklists;
mod canary;
mod cluster;
mod connect;
mod dial;
mod directory;
mod greeting;
mod personas;
mod proxy;
mod relay;
mod report;
mod tokens;
mod verdict;

pub use blocklists::{Blocklists, Followed};
pub use canary::serve_canary;
pub use cloche_protocol::egress::{PersonaSource, Reported, Upstream, Verdict};
pub use cluster::follow_cluster;
pub use directory::Directory;
pub use personas::Personas;
pub use proxy::Proxy;
pub use report::{Batches, Reporter, serve_proxies};
