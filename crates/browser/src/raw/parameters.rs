//! The parameters with which an offered method could get round the policy.

use cloche_policy::{Policy, web_url};
use cloche_protocol::{Code, Failure};
use serde_json::Value;
use url::Url;

use crate::text::{field, items, quote};

/// The others reach the machine's clipboard, devices, files or network.
const PERMISSIONS: [&str; 2] = ["geolocation", "notifications"];

/// May rewrite `params`.
pub fn check(method: &str, params: &mut Value, policy: &Policy) -> Result<(), Failure> {
    match method {
        "Page.navigate" => {
            only(params, "url referrer referrerPolicy transitionType frameId")?;
            params["url"] = address(field(params, "url"))?.into();
        }
        "Target.createTarget" => {
            let window = "left top width height windowState newWindow background focus";
            only(params, &format!("url browserContextId forTab {window}"))?;
            params["url"] = address(field(params, "url"))?.into();
        }
        "Target.createBrowserContext" => {
            only(params, "disposeOnDetach")?;
            params["disposeOnDetach"] = true.into();
        }
        "Target.setAutoAttach" if params["autoAttach"] == false => params["flatten"] = true.into(),
        "Target.attachToTarget" | "Target.setAutoAttach" if params["flatten"] != true => {
            return Err(refused("messages inside messages cannot be checked. Set flatten"));
        }
        "Page.setBypassCSP" if params["enabled"] != false => {
            return Err(refused("web security stays on. Leave bypassCSP out"));
        }
        "Browser.grantPermissions" => {
            let is_harmless = |it: &Value| PERMISSIONS.iter().any(|harmless| it == harmless);
            if !items(&params["permissions"]).iter().all(is_harmless) {
                return Err(refused("only geolocation and notifications can be granted"));
            }
        }
        "Network.setExtraHTTPHeaders" => {
            let headers = params["headers"].as_object().into_iter().flatten();
            headers.map(|(name, _)| name.as_str()).try_for_each(check_request_header)?;
        }
        "Fetch.continueRequest" => {
            only(params, "requestId headers interceptResponse")?;
            items(&params["headers"])
                .iter()
                .try_for_each(|it| check_request_header(field(it, "name")))?;
        }
        "Fetch.fulfillRequest" | "Fetch.continueResponse" => {
            only(params, "requestId responseCode responsePhrase responseHeaders body")?;
            one_line(field(params, "responsePhrase"))?;
            items(&params["responseHeaders"])
                .iter()
                .try_for_each(|header| check_response_header(header, policy))?;
        }
        // With this, a key that the page leaves alone is a shortcut of the browser's own.
        "Input.dispatchKeyEvent" => remove(params, "nativeVirtualKeyCode"),
        "Input.dispatchDragEvent" => check_drag(&params["data"])?,
        "Tracing.start" => {
            let stream = "transferMode streamFormat streamCompression";
            only(params, &format!("categories options traceConfig {stream}"))?;
        }
        _ => {}
    }
    Ok(())
}

pub fn refused(why: &str) -> Failure {
    Failure::new(Code::BlockedByPolicy, format!("{why}."))
}

fn remove(params: &mut Value, name: &str) {
    params.as_object_mut().map(|params| params.remove(name));
}

/// Refuses every other parameter, known or not. One that says nothing is left out.
fn only(params: &mut Value, names: &str) -> Result<(), Failure> {
    let Some(params) = params.as_object_mut() else { return Ok(()) };
    let is_listed = |name: &str| names.split(' ').any(|listed| listed == name);
    params.retain(|name, value| is_listed(name) || !(value.is_null() || *value == false));
    match params.keys().find(|name| !is_listed(name)) {
        Some(name) => Err(refused(&format!(
            "a raw client may not set {} here, since it could get round the policy. Leave it out",
            quote(name, 60)
        ))),
        None => Ok(()),
    }
}

/// In its normal form, so that Chromium reads what was checked.
fn address(text: &str) -> Result<String, Failure> {
    match text {
        "" | "about:blank" => Ok("about:blank".to_owned()),
        _ => web_url(text).map(String::from).map_err(|cause| refused(&cause.to_string())),
    }
}

fn one_line(text: &str) -> Result<(), Failure> {
    match text.contains(['\r', '\n', '\0']) {
        true => Err(Failure::invalid("a header holds a line break.")),
        false => Ok(()),
    }
}

fn check_request_header(name: &str) -> Result<(), Failure> {
    let name = name.trim().to_ascii_lowercase();
    match ["host", "upgrade"].contains(&name.as_str()) || name.starts_with(':') {
        true => Err(refused(&format!("the header {} cannot be set", quote(&name, 60)))),
        false => Ok(()),
    }
}

fn check_response_header(header: &Value, policy: &Policy) -> Result<(), Failure> {
    let (name, value) = (field(header, "name"), field(header, "value"));
    one_line(name).and(one_line(value))?;
    match name.trim().to_ascii_lowercase().as_str() {
        "set-cookie" => Ok(policy.check_input()?),
        "location" => {
            let target = Url::parse("https://relative.invalid/").and_then(|base| base.join(value));
            address(target.as_ref().map_or(value, Url::as_str)).map(drop)
        }
        name if name.contains(':') => Err(Failure::invalid("a header's name holds a colon.")),
        _ => Ok(()),
    }
}

/// A dropped file is read from the disk, and a dropped link is opened.
fn check_drag(data: &Value) -> Result<(), Failure> {
    if !items(&data["files"]).is_empty() {
        return Err(refused("a drag carries no files. Use a file input"));
    }
    let links = items(&data["items"]).iter().filter(|item| item["mimeType"] == "text/uri-list");
    links.flat_map(|item| field(item, "data").lines()).try_for_each(|link| address(link).map(drop))
}
