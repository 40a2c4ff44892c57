//! Calling our scripts in a document.

use chromiumoxide_cdp::cdp::browser_protocol::dom::{
    BackendNodeId, DescribeNodeParams, ResolveNodeParams,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, ExecutionContextId, ReleaseObjectGroupParams,
    SerializationOptions, SerializationOptionsSerialization,
};
use cloche_protocol::{Code, Failure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Page;
use super::redaction::{DomRedaction, keeps_changing};
use super::refs::Element;
use crate::Result;
use crate::secrets::ContentKind;
use crate::state::Document;
use crate::text::field;

/// Handles in this group live until the next action begins.
pub const HANDLES: &str = "cloche";
/// Hosts of closed roots can hide further hosts.
const MAX_ROOT_ROUNDS: usize = 5;
const MAX_REDACTION_ROUNDS: usize = 8;
/// Calls that must not run twice. When they succeed, their answers hold no text of the page.
const RUN_ONCE: [&str; 9] = [
    "activity",
    "chooseOptions",
    "endWheel",
    "fillBoxes",
    "pasteText",
    "pressResult",
    "replaceWhole",
    "setStorage",
    "submitAgain",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    #[serde(default)]
    value: Value,
    failure: Option<Failure>,
    next_ref: u64,
    suspects: usize,
    title: String,
    has_shown_password: bool,
    touched: Vec<String>,
}

pub fn page_changed() -> Failure {
    Failure::new(Code::StaleRef, "the page changed during the call. Take a new snapshot.")
}

impl Page<'_> {
    /// Calls one of the functions that `page/calls.js` lists.
    pub async fn call<T: DeserializeOwned>(
        &mut self,
        document: &Document,
        name: &str,
        request: Value,
    ) -> Result<T> {
        self.call_as(ContentKind::PageText, document, name, request).await
    }

    /// The same for a function that takes only an element.
    pub async fn call_on<T: DeserializeOwned>(&mut self, on: &Element, name: &str) -> Result<T> {
        self.call(&on.document, name, json!({ "ref": on.number })).await
    }

    /// `content` says what is to be hidden from it.
    pub async fn call_as<T: DeserializeOwned>(
        &mut self,
        content: ContentKind,
        document: &Document,
        name: &str,
        request: Value,
    ) -> Result<T> {
        let value = self.call_once(content, document, name, &request).await?.0;
        serde_json::from_value(value).map_err(garbled)
    }

    /// The same for a function that only looks. It runs again if that reveals closed shadow roots.
    pub async fn look<T: DeserializeOwned>(
        &mut self,
        document: &Document,
        name: &str,
        request: Value,
    ) -> Result<T> {
        self.look_as(ContentKind::PageText, document, name, request).await
    }

    pub async fn look_as<T: DeserializeOwned>(
        &mut self,
        content: ContentKind,
        document: &Document,
        name: &str,
        request: Value,
    ) -> Result<T> {
        let (mut value, mut suspects) = self.call_once(content, document, name, &request).await?;
        for _ in 0..MAX_ROOT_ROUNDS {
            if suspects == 0 || !self.adopt_closed_roots(document).await? {
                break;
            }
            (value, suspects) = self.call_once(content, document, name, &request).await?;
        }
        serde_json::from_value(value).map_err(garbled)
    }

    /// An answer that was made from text which must be hidden is dropped, with its refs.
    async fn call_once(
        &mut self,
        content: ContentKind,
        document: &Document,
        name: &str,
        request: &Value,
    ) -> Result<(Value, usize)> {
        let mut redaction = self.browser.read(|state| DomRedaction::new(state, content));
        for _ in 0..MAX_REDACTION_ROUNDS {
            let mut envelope = self.exchange(document, name, request, redaction.as_ref()).await?;
            let touched = std::mem::take(&mut envelope.touched);
            let is_clean = redaction.as_mut().is_none_or(|redaction| redaction.clears(touched));
            if !is_clean && (envelope.failure.is_some() || !RUN_ONCE.contains(&name)) {
                continue;
            }
            self.refs.record(document, envelope.next_ref);
            if is_clean && self.is_current(document) && name != "cover" {
                self.browser.update(|state| {
                    state.secrets.has_shown_password |= envelope.has_shown_password;
                    state.tabs.get_mut(&document.frame).map(|tab| tab.page.title = envelope.title)
                });
            }
            return envelope.failure.map_or(Ok((envelope.value, envelope.suspects)), Err);
        }
        Err(keeps_changing())
    }

    async fn exchange(
        &self,
        document: &Document,
        name: &str,
        request: &Value,
        redaction: Option<&DomRedaction>,
    ) -> Result<Envelope> {
        if !self.is_current(document) {
            return Err(page_changed());
        }
        let call = json!({
            "name": name,
            "request": request,
            "firstRef": self.refs.next(),
            "acknowledged": self.refs.acknowledged(document),
            "redaction": redaction,
        });
        let command = CallFunctionOnParams {
            await_promise: Some(true),
            ..in_document(document, "(call) => cloche.answerCall(call)", by_value(call))
        };
        let answer = self.ask(&document.session, command).await?;
        serde_json::from_str(field(&answer["result"], "value")).map_err(garbled)
    }

    /// Asks Chromium which of the suspected hosts have a closed root, and hands those to the script.
    async fn adopt_closed_roots(&self, document: &Document) -> Result<bool> {
        let command = CallFunctionOnParams {
            serialization_options: Some(SerializationOptions {
                serialization: SerializationOptionsSerialization::Deep,
                max_depth: Some(2),
                additional_parameters: Some(
                    json!({ "includeShadowTree": "all", "maxNodeDepth": 0 }),
                ),
            }),
            ..in_document(document, "() => cloche.takeSuspects()", CallArgument::default())
        };
        let answer = self.ask(&document.session, command).await?;
        let hosts =
            answer["result"]["deepSerializedValue"]["value"].as_array().into_iter().flatten();
        let roots: Vec<_> = hosts
            .filter_map(|host| host["value"]["shadowRoot"]["value"]["backendNodeId"].as_i64())
            .collect();
        for root in &roots {
            let object_id =
                Some(self.resolve_node(document, *root, Some(document.context)).await?.into());
            let argument = CallArgument { object_id, ..CallArgument::default() };
            self.ask(
                &document.session,
                in_document(document, "(root) => cloche.adoptRoot(root)", argument),
            )
            .await?;
        }
        Ok(!roots.is_empty())
    }

    /// A handle on a node, in the given context or else in the page's own.
    pub async fn resolve_node(
        &self,
        document: &Document,
        node: i64,
        context: Option<i64>,
    ) -> Result<String> {
        let command = ResolveNodeParams {
            backend_node_id: Some(BackendNodeId::new(node)),
            execution_context_id: context.map(ExecutionContextId::new),
            object_group: Some(HANDLES.to_owned()),
            ..ResolveNodeParams::default()
        };
        Ok(field(&self.ask(&document.session, command).await?["object"], "objectId").to_owned())
    }

    /// CDP's description of an element.
    pub async fn describe(&self, element: &Element) -> Result<Value> {
        let Element { document, number } = element;
        let found = self
            .ask(
                &document.session,
                in_document(document, "(ref) => cloche.nodeOf(ref)", by_value(json!(number))),
            )
            .await?;
        if found["result"]["subtype"] != "node" {
            return Err(page_changed());
        }
        let object_id = Some(field(&found["result"], "objectId").to_owned().into());
        Ok(self
            .ask(&document.session, DescribeNodeParams { object_id, ..Default::default() })
            .await?["node"]
            .take())
    }

    pub fn release_handles(&self, session: &str) {
        self.browser.cdp.post(session, ReleaseObjectGroupParams::new(HANDLES));
    }
}

/// A document that has just gone is no failure: it has nothing to add.
pub fn unless_gone<T: Default>(failure: Failure) -> Result<T> {
    if failure == page_changed() { Ok(T::default()) } else { Err(failure) }
}

fn by_value(value: Value) -> CallArgument {
    CallArgument { value: Some(value), ..CallArgument::default() }
}

fn in_document(
    document: &Document,
    function: &str,
    argument: CallArgument,
) -> CallFunctionOnParams {
    CallFunctionOnParams {
        unique_context_id: Some(document.id.clone()),
        arguments: Some(vec![argument]),
        object_group: Some(HANDLES.to_owned()),
        ..CallFunctionOnParams::new(function)
    }
}

fn garbled(error: serde_json::Error) -> Failure {
    Failure::new(Code::Internal, format!("the page's answer cannot be read: {error}."))
}
