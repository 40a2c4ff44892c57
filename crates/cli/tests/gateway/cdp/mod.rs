//! Raw CDP clients and Lighthouse, through the gateway.

mod access;
mod clients;
mod lighthouse;

use serde_json::Value;

use crate::support::{Gateway, Site, http};

const TOKEN: &str = "a-token-that-no-address-may-hold";

/// `127.0.0.1` and `localhost` are both allowed, at the site's port.
fn gateway(site: &Site, flags: &[&str], variables: &[(&str, &str)]) -> Gateway {
    let (own, other) = (site.host(), format!("localhost:{}", site.port));
    let flags = [&["--allow", &own, "--allow", &other], flags].concat();
    Gateway::start_with(&flags, &[&[("CLOCHE_TOKEN", TOKEN)], variables].concat())
}

async fn put(site: &Site, name: &str, body: &str) -> String {
    let url = site.url(&format!("/own/{name}"));
    http().put(&url).body(body.to_owned()).send().await.unwrap();
    url
}

/// What the site has recorded under that name, in order.
async fn recorded(site: &Site, name: &str) -> Vec<String> {
    let events = site.outcomes().await["events"][name].take();
    events.as_array().into_iter().flatten().filter_map(Value::as_str).map(Into::into).collect()
}
