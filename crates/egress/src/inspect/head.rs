//! A request's head, as the guard takes it. One that the site could read in another way is refused.

use cloche_guard::outside;
use cloche_policy::{Method, Target};
use hyper::Version;
use hyper::header::{CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, HOST, TRANSFER_ENCODING, UPGRADE};
use hyper::http::request::Parts;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::greeting::is_plain;

/// Some servers serve what these name, in place of the request's own path or host.
const REROUTING_HEADERS: [&str; 3] = ["x-original-url", "x-rewrite-url", "x-forwarded-host"];

/// An error says what is wrong, and quotes nothing.
pub(crate) fn read(
    head: &Parts,
    has_body: bool,
    target: &Target,
    is_tls: bool,
) -> Result<cloche_guard::Request, &'static str> {
    let values =
        |name| head.headers.get_all(name).iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
    let require = |holds: bool, problem| if holds { Ok(()) } else { Err(problem) };
    let method = head.method.as_str().to_uppercase();
    require(method != "CONNECT", "it asks for a tunnel")?;
    require(!has_body || !["GET", "HEAD"].contains(&method.as_str()), "it is a read with a body")?;
    let is_single =
        [HOST, CONTENT_TYPE, UPGRADE, TRANSFER_ENCODING].map(|name| values(name).count() <= 1);
    require(!is_single.contains(&false), "it has one header twice")?;
    let has_length = head.headers.contains_key(CONTENT_LENGTH);
    require(
        values(TRANSFER_ENCODING).all(|it| it == "chunked" && !has_length),
        "its length is unclear",
    )?;
    // A proxy before the site drops the headers that this one names.
    let is_usual = |token: &str| {
        ["keep-alive", "close", "upgrade"].contains(&token.trim().to_lowercase().as_str())
    };
    require(
        values(CONNECTION).all(|it| it.split(',').all(is_usual)),
        "its Connection names a header",
    )?;
    let reroutes = head
        .headers
        .keys()
        .any(|it| REROUTING_HEADERS.contains(&it.as_str().replace('_', "-").as_str()));
    require(!reroutes, "a header of it names another path or host")?;
    let is_socket = head.headers.contains_key(UPGRADE);
    let is_websocket =
        |protocol: &str| protocol.eq_ignore_ascii_case("websocket") && method == "GET";
    require(values(UPGRADE).all(|it| is_websocket(&it)), "it asks for another protocol")?;

    let scheme = match (is_socket, is_tls) {
        (false, false) => "http",
        (false, true) => "https",
        (true, false) => "ws",
        (true, true) => "wss",
    };
    let (in_header, in_line) = (values(HOST).next(), head.uri.authority().map(|it| it.as_str()));
    let authority = match (head.version, in_line, in_header.as_deref()) {
        (Version::HTTP_2, Some(own), other) if other.is_none_or(|it| it == own) => own,
        (Version::HTTP_11, None, Some(own)) => own,
        _ => return Err("it does not name one host"),
    };
    let is_bare = is_plain(authority) && !authority.contains(['@', '/', '\\', '?', '#', '\t']);
    let path = head.uri.path_and_query().map_or("", |it| it.as_str());
    require(path.starts_with('/'), "it has no path")?;
    let url = Url::parse(&format!("{scheme}://{authority}{path}")).ok().filter(|url| {
        is_bare
            && Target::of_url(url).as_ref() == Ok(target)
            && head.uri.scheme_str().is_none_or(|it| it == scheme)
    });
    let url = url.ok_or("it names another host than its connection does")?;
    let is_as_sent = percent_decode_str(url.path()).eq(percent_decode_str(head.uri.path()));
    require(is_as_sent, "its path has a dot segment or a backslash")?;

    let mut request = outside::request(if is_socket { Method::WEBSOCKET } else { &method }, url);
    for name in head.headers.keys() {
        // To a CGI program, the two spellings are one.
        let spelling = name.as_str().replace('_', "-");
        let is_override = spelling.contains("-method");
        require(!is_override || spelling == name.as_str(), "it spells a method's header oddly")?;
        let all = Vec::from_iter(values(name.clone()));
        require(
            !is_override || all.len() == 1 && !all[0].contains(','),
            "it names several methods",
        )?;
        request.headers.insert(name.as_str().to_owned(), all.join(", ").into());
    }
    Ok(request)
}
