//! The egress proxy: the only way out of a browser.
//!
//! ```text
//! CONNECT -> token -> name -> blocklists -> lookup -> addresses -> dial -> 200
//!     a host under write rules:  -> its own TLS -> each request judged, and its ticket spent
//!     any other:                 -> SNI or Host -> bytes both ways
//! ```

mod admission;
mod allowance;
mod blocklists;
mod canary;
mod cluster;
mod company;
mod connect;
mod dial;
mod directory;
mod greeting;
mod inspect;
mod lookup;
mod proxy;
mod report;
mod tls;
mod tokens;
mod tunnel;
mod upstream;
mod verdict;

pub use blocklists::{Blocklists, Followed};
pub use canary::serve_canary;
pub use cloche_protocol::egress::{LookupSource, Reported, Upstream, Verdict};
pub use cluster::follow_cluster;
pub use company::{CompanyNetwork, CompanyProxy};
pub use directory::Directory;
pub use lookup::Lookup;
pub use proxy::Proxy;
pub use report::{Batches, Reporter, serve_proxies};
pub use tls::Authorities;
