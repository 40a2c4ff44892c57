//! A request that is about to leave.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use cloche_policy::{Method, multipart};
use cloche_protocol::quote;
use serde_json::{Map, Value};
use url::Url;

const MAX_BODY_BYTES: usize = 2 * 1024 * 1024;
/// Many servers let these stand in for the request's own method.
const OVERRIDE_HEADERS: [&str; 3] =
    ["x-http-method-override", "x-http-method", "x-method-override"];
const OVERRIDE_FIELD: &str = "_method";

/// Keyed at random, so that no page can make two bodies that hash alike.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

#[derive(Clone, Debug)]
pub struct Request {
    /// Chromium's id for its pause. Empty for a WebSocket, which waits in the forwarder.
    pub paused_id: String,
    pub network_id: String,
    pub frame: Frame,
    /// Such as `Document` or `XHR`.
    pub resource: String,
    pub method: String,
    pub url: Url,
    /// With names in lower case.
    pub headers: Map<String, Value>,
    pub body: Vec<u8>,
    /// False when the body holds a file from disk, or is too large to keep.
    pub whole: bool,
    /// Of all of the body that Chromium showed, whatever its multipart boundary.
    digest: u64,
}

/// The frame that made a request, as it was then.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub id: String,
    /// None for a worker or a socket.
    pub tab: Option<String>,
    /// A tab's main frame, or a cross-site one.
    pub has_own_session: bool,
    pub has_document: bool,
}

impl Request {
    /// In no frame, and with no headers and no body.
    pub fn new(paused_id: &str, network_id: &str, resource: &str, method: &str, url: Url) -> Self {
        Self {
            paused_id: paused_id.to_owned(),
            network_id: network_id.to_owned(),
            frame: Frame::default(),
            resource: resource.to_owned(),
            method: method.to_uppercase(),
            url,
            headers: Map::new(),
            body: Vec::new(),
            whole: true,
            digest: 0,
        }
    }

    pub fn socket(network_id: &str, url: Url) -> Self {
        Self::new("", network_id, "WebSocket", Method::WEBSOCKET, url)
    }

    /// Comes after the headers, which name the multipart boundary.
    pub fn set_body(&mut self, body: Vec<u8>, whole: bool) {
        (self.body, self.whole) = (body, whole);
        let delimiter =
            multipart::boundary(self.header("content-type")).map(|it| format!("--{it}"));
        let lines = self.body.split(|byte| *byte == b'\n').map(|line| {
            let rest = delimiter.as_ref().and_then(|it| line.strip_prefix(it.as_bytes()));
            (rest.is_some(), rest.unwrap_or(line))
        });
        let mut hasher = HASHER.build_hasher();
        lines.for_each(|line| line.hash(&mut hasher));
        self.digest = hasher.finish();
        self.whole &= self.body.len() <= MAX_BODY_BYTES;
        self.body.truncate(MAX_BODY_BYTES);
        self.body.shrink_to_fit();
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn is_document(&self) -> bool {
        self.resource == "Document"
    }

    pub fn is_socket(&self) -> bool {
        self.paused_id.is_empty()
    }

    pub(crate) fn may_be_from(&self, tab: &str) -> bool {
        self.frame.tab.as_ref().is_none_or(|own| own == tab)
    }

    /// For a CORS preflight, the method that it asks about. No page can set this header itself.
    pub(crate) fn preflight_for(&self) -> Option<String> {
        let asked = self.header("access-control-request-method");
        (self.method == "OPTIONS" && !asked.is_empty()).then(|| asked.to_uppercase())
    }

    /// Each method that a server may take it for. The last is the most likely.
    pub(crate) fn methods(&self) -> Vec<String> {
        let in_form = self.header("content-type").contains("urlencoded").then_some(&self.body);
        let fields = (self.url.query_pairs())
            .chain(in_form.into_iter().flat_map(|body| url::form_urlencoded::parse(body)));
        let fields = fields.filter(|(name, _)| name == OVERRIDE_FIELD).map(|(_, it)| it.into());
        let overrides = OVERRIDE_HEADERS.iter().map(|name| self.header(name).to_owned());
        let overrides = overrides.chain(fields).chain(self.multipart_overrides());
        let overrides = overrides.map(|method: String| method.trim().to_uppercase());
        let writes = overrides.filter(|it| it.parse::<Method>().is_ok() && !Method::is_read(it));
        let mut distinct = Vec::new();
        for method in writes {
            distinct.retain(|earlier| *earlier != method);
            distinct.push(method);
        }
        std::iter::once(self.method.clone()).chain(distinct).collect()
    }

    fn multipart_overrides(&self) -> Vec<String> {
        if !self.header("content-type").contains("multipart") {
            return Vec::new();
        }
        let body = String::from_utf8_lossy(&self.body);
        let overrides = multipart::parts(&body, None).filter(|part| part.name == OVERRIDE_FIELD);
        overrides.filter_map(|part| part.value.lines().next().map(str::to_owned)).collect()
    }

    pub(crate) fn likely_method(&self) -> String {
        self.methods().pop().unwrap_or_default()
    }

    /// The address, with no credentials and no query.
    pub(crate) fn bare_url(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    /// As a sentence names it.
    pub fn name(&self, redact: &dyn Fn(&str) -> String) -> String {
        format!("{:.20} {}", self.likely_method(), quote(&redact(&self.bare_url()), 200))
    }

    /// What "for the rest of the session" allows.
    pub(crate) fn endpoint(&self) -> String {
        format!("{} {}", self.methods().join("+"), self.bare_url())
    }

    fn is_same_as(&self, other: &Self) -> bool {
        (self.methods(), &self.url, self.digest) == (other.methods(), &other.url, other.digest)
    }

    /// With no body at all to compare, nothing shows that the two are the same.
    pub(crate) fn is_proven_same_as(&self, other: &Self) -> bool {
        self.resource == other.resource
            && self.is_same_as(other)
            && (self.whole || !self.body.is_empty())
    }

    /// The same for two requests that differ only in numbers, as a page's periodic reports do.
    pub(crate) fn shape(&self) -> u64 {
        let bytes = self.url.as_str().bytes().chain(self.body.iter().copied());
        HASHER.hash_one(
            bytes.filter(|byte| !byte.is_ascii_digit() && *byte != b'.').collect::<Vec<_>>(),
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn post(url: &str) -> Request {
        Request::new("1", "1", "XHR", "POST", url.parse().unwrap())
    }

    fn form(boundary: &str, value: &str) -> Request {
        let body = format!(
            "--{boundary}\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n{value}\r\n--{boundary}--\r\n"
        );
        let mut request = post("https://shop.test/");
        let kind = format!("multipart/form-data; boundary={boundary}");
        request.headers.insert("content-type".to_owned(), kind.into());
        request.set_body(body.into(), true);
        request
    }

    #[test]
    fn no_number_of_overrides_hides_a_method() {
        let url = format!("https://shop.test/?{}_method=delete", "_method=PUT&".repeat(50));
        assert_eq!(post(&url).methods(), ["POST", "PUT", "DELETE"]);
    }

    #[test]
    fn an_override_counts_in_a_multipart_form_too() {
        let mut request = form("----A", "DELETE");
        assert_eq!(request.methods(), ["POST"]);
        request.body =
            String::from_utf8_lossy(&request.body).replace("\"a\"", "\"_method\"").into();
        assert_eq!(request.methods(), ["POST", "DELETE"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn two_forms_are_the_same_by_their_fields_and_not_their_boundary(
            one in "[ab\r\n-]{0,3}", other in "[ab\r\n-]{0,3}", tail in "(x----A|x----A--)?"
        ) {
            let other = other + &tail;
            prop_assert_eq!(form("----B", &one).is_same_as(&form("----A", &other)), one == other);
        }
    }
}
