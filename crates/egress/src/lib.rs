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
mod lookup;
mod personas;
mod proxy;
mod relay;
mod report;
mod tokens;
mod verdict;

pub use blocklists::{Blocklists, Followed};
pub use canary::serve_canary;
pub use cloche_protocol::egress::{LookupSource, Reported, Upstream, Verdict};
pub use cluster::follow_cluster;
pub use directory::Directory;
pub use lookup::Lookup;
pub use proxy::Proxy;
pub use report::{Batches, Reporter, serve_proxies};
