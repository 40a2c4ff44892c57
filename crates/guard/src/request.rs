//! A request that is about to leave.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use cloche_policy::risk::{Evidence, Initiator, Source};
use cloche_policy::{AllowRule, Content, Method, Site, multipart};
use cloche_protocol::quote;
use serde_json::{Map, Value};
use url::Url;

/// As much of a body as is judged.
pub const MAX_BODY_BYTES: usize = 2 * 1024 * 1024;
/// Many servers let these stand in for the request's own method.
const OVERRIDE_HEADERS: [&str; 3] =
    ["x-http-method-override", "x-http-method", "x-method-override"];
const OVERRIDE_FIELD: &str = "_method";

/// Keyed at random, so that no page can make two bodies that hash alike.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

#[derive(Clone, Debug)]
pub struct Request {
    /// Chromium's id for its pause. Empty for a WebSocket or a message, which waits in the forwarder.
    pub paused_id: String,
    pub network_id: String,
    pub frame: Frame,
    /// Such as `Document` or `XHR`. Empty outside the pod, where that is not known.
    pub resource: String,
    pub method: String,
    pub url: Url,
    /// With names in lower case.
    pub headers: Map<String, Value>,
    pub body: Vec<u8>,
    /// False when the body holds a file from disk, or is too large to keep.
    pub whole: bool,
    pub(crate) content: Content,
    /// For a message, its socket.
    pub(crate) connection: Option<u64>,
    /// Of all of the body that Chromium showed, whatever its multipart boundary.
    digest: u64,
}

/// The frame that made a request, as it was then.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub id: String,
    /// None for a worker, or a message.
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
            content: Content::of_address(&url),
            connection: None,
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

    pub(crate) fn message(id: &str, connection: u64, url: Url, bytes: &[u8]) -> Self {
        Self {
            content: Content::of_message(bytes),
            connection: Some(connection),
            body: bytes[..bytes.len().min(MAX_BODY_BYTES)].to_vec(),
            whole: bytes.len() <= MAX_BODY_BYTES,
            digest: HASHER.hash_one(bytes),
            ..Self::new("", id, "Message", Method::MESSAGE, url)
        }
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
        self.content =
            Content::of_request(&self.url, self.header("content-type"), &self.body, self.whole);
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn is_document(&self) -> bool {
        self.resource == "Document"
    }

    pub fn is_socket(&self) -> bool {
        self.resource == "WebSocket"
    }

    pub fn is_message(&self) -> bool {
        self.connection.is_some()
    }

    /// Whether it is for the page of a tab, and not of a frame within it.
    pub(crate) fn is_page(&self) -> bool {
        // Of a tab that has only just opened, nothing is known yet.
        self.is_document() && self.frame.tab.as_ref().is_none_or(|tab| *tab == self.frame.id)
    }

    /// Whether a page or a script waits for its answer.
    pub(crate) fn is_for_data(&self) -> bool {
        ["Document", "XHR", "Fetch"].contains(&self.resource.as_str())
    }

    /// The page gets no answer to these, so nothing can be waiting on them.
    pub(crate) fn is_unanswered(&self) -> bool {
        ["Ping", "CSPViolationReport"].contains(&self.resource.as_str())
    }

    pub(crate) fn site(&self) -> Option<Site> {
        Site::of_url(&self.url)
    }

    pub(crate) fn evidence<'a>(
        &'a self,
        method: &'a str,
        source: &'a Source,
        is_caused: bool,
    ) -> Evidence<'a> {
        let initiator = match self.is_for_data() || !Method::is_read(method) {
            true if is_caused => Initiator::Agent,
            true => Initiator::Page,
            false => Initiator::Markup,
        };
        Evidence { method, url: &self.url, content: &self.content, source, initiator }
    }

    /// None for one that stands for several methods, since a rule would list each by itself.
    pub(crate) fn narrowest_rule(&self) -> Option<AllowRule> {
        AllowRule::narrowest(&self.method, &self.url, &self.content)
            .filter(|_| self.methods().len() == 1)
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
        if self.is_message() {
            return vec![self.method.clone()];
        }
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
        let action =
            self.content.action_name().map(|name| format!(" ({})", quote(&redact(&name), 100)));
        let address = quote(&redact(&self.bare_url()), 200);
        format!("{:.20} {address}{}", self.likely_method(), action.unwrap_or_default())
    }

    /// What "for the rest of the session" allows.
    pub(crate) fn endpoint(&self) -> String {
        let action = self.content.action_name().map(|name| format!(" {name}"));
        format!("{} {}{}", self.methods().join("+"), self.bare_url(), action.unwrap_or_default())
    }

    fn is_same_as(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    /// The same for the very same request.
    pub(crate) fn identity(&self) -> u64 {
        HASHER.hash_one((self.methods(), self.url.as_str(), self.digest))
    }

    /// With no body at all to compare, nothing shows that the two are the same.
    pub(crate) fn is_proven_same_as(&self, other: &Self) -> bool {
        // A page that opens its socket again often does so under a new id.
        let is_reconnection = self.is_socket()
            && self.narrowest_rule().is_some_and(|it| Some(it) == other.narrowest_rule());
        self.resource == other.resource
            && (is_reconnection || self.is_same_as(other) && (self.whole || !self.body.is_empty()))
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
