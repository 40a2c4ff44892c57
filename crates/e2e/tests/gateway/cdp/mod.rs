//! Raw CDP clients and Lighthouse, through the gateway.

mod access;
mod clients;
mod lighthouse;

use cloche_testkit::{Gateway, Site};

const TOKEN: &str = "a-token-that-no-address-may-hold";

/// `127.0.0.1` and `localhost` are both allowed, at the site's port.
fn gateway(site: &Site, flags: &[&str], variables: &[(&str, &str)]) -> Gateway {
    let (own, other) = (site.host(), format!("localhost:{}", site.port));
    let authority = site.authority().map(cloche_testkit::Authority::flag);
    let flags =
        [&["--allow", &own, "--allow", &other], authority.as_deref().as_slice(), flags].concat();
    Gateway::start_with(&flags, &[&[("CLOCHE_TOKEN", TOKEN)], variables].concat())
}
