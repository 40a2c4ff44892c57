//! The hop from a browser's forwarder to the egress proxy.
//!
//! Every connection, plain HTTP too, is `CONNECT host:port` with `Proxy-Authorization: Bearer`
//! and the session's egress token. The proxy answers 200 once it has dialled. Any other answer
//! carries [`REASON_HEADER`]: 403 is the policy's refusal, 407 a bad token or an ended session,
//! 429 too many tunnels, and 502 a site that cannot be resolved or reached.

/// One line of printable ASCII, written for the agent.
pub const REASON_HEADER: &str = "Cloche-Reason";

/// The largest request or response head on this hop.
pub const MAX_HEAD_BYTES: usize = 8 * 1024;

/// A `CONNECT` to this asks only whether the session still runs. The answer is 204 or 407.
pub const SESSION_PROBE: &str = "session.cloche.invalid:1";

/// On a 200: the site's address is in a private range.
pub const PRIVATE_HEADER: &str = "Cloche-Private";
