//! What a session is, and how its browser is reached. It knows neither Kubernetes nor the proxy.
//!
//! ```text
//! Backend --Session--> BrowserClient --Cloche.* commands--> the browser
//! ```

mod backend;
mod client;
mod policies;

pub use backend::*;
pub use client::{BrowserClient, bounds, endpoint_of, output_of};
pub use policies::Policies;
