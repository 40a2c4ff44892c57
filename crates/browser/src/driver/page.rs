//! Talking to a page: every call has a deadline, and a page that stops answering is stopped.

use std::pin::pin;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::dom::{
    BackendNodeId, DescribeNodeParams, ResolveNodeParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    BringToFrontParams, CrashParams, StopLoadingParams,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams, ExecutionContextId,
    ReleaseObjectGroupParams, SerializationOptions, SerializationOptionsSerialization,
    TerminateExecutionParams,
};
use cloche_protocol::{Code, Failure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::refs::Element;
use super::{Driver, Outcome};
use crate::cdp::CdpError;
use crate::state::{Document, Frame, Tab};
use crate::text::{clip, field};

/// Handles in this group live until the next action begins.
pub const HANDLES: &str = "cloche";
/// Hosts of closed roots can hide further hosts.
const MAX_ROOT_ROUNDS: usize = 5;
const RECOVERY_DEADLINE: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    #[serde(default)]
    value: Value,
    failure: Option<Failure>,
    next_ref: u64,
    suspects: usize,
    title: String,
}

pub fn page_changed() -> Failure {
    Failure::new(Code::StaleRef, "the page changed during the call. Take a new snapshot.")
}

fn crashed() -> Failure {
    Failure::new(
        Code::PageCrashed,
        "the page's renderer crashed, perhaps for lack of memory. Navigate or reload to go on.",
    )
}

impl From<CdpError> for Failure {
    fn from(error: CdpError) -> Self {
        let gone = ["context", "Context", "navigated", "Not attached", "with given id"];
        match error {
            CdpError::Closed => {
                Self::new(Code::SessionFailed, "Chromium has exited. Open a new session.")
            }
            CdpError::Crashed => crashed(),
            CdpError::Refused(message) if message.contains("crashed") => crashed(),
            CdpError::Detached => page_changed(),
            CdpError::Refused(message) if gone.iter().any(|word| message.contains(word)) => {
                page_changed()
            }
            CdpError::Refused(message) => {
                Self::new(Code::Internal, format!("Chromium refused: {}.", clip(&message, 300)))
            }
            CdpError::TooLarge => Self::new(
                Code::LimitExceeded,
                "the page's answer is too large. Ask for a part of it.",
            ),
        }
    }
}

impl Driver {
    /// The active tab, in front. Opens one if the page has closed the last.
    pub(super) async fn tab(&mut self) -> Outcome<Tab> {
        let active = self.browser.read(|state| {
            self.refs.forget_closed(state);
            state.active_tab().cloned().map(|tab| (tab, state.tabs.len()))
        });
        let Some((tab, count)) = active else { return self.open_tab().await };
        // A new tab takes the front for itself, hence the count.
        if self.front.replace((tab.id.clone(), count)) != self.front {
            self.browser.cdp.post(&tab.session, BringToFrontParams {});
        }
        Ok(tab)
    }

    /// The active tab's main document.
    pub(super) async fn top(&mut self) -> Outcome<Document> {
        let tab = self.tab().await?;
        let found = self.browser.until(|state| match state.tab(&tab.id) {
            None => Some(Err(CdpError::Detached)),
            Some(tab) if tab.crashed => Some(Err(CdpError::Crashed)),
            Some(_) => state.frames.get(&tab.id)?.document.clone().map(Ok),
        });
        self.watch(&tab.session, found).await
    }

    pub(super) fn is_current(&self, document: &Document) -> bool {
        self.browser.read(|state| {
            state
                .frames
                .get(&document.frame)
                .is_some_and(|frame| frame.document.as_ref() == Some(document))
        })
    }

    pub(super) async fn ask(
        &self,
        session: &str,
        command: impl chromiumoxide_types::Command,
    ) -> Outcome<Value> {
        self.watch(session, self.browser.cdp.send(session, command)).await
    }

    /// Waits for an answer. Silence means a slow server if a navigation is under way, and otherwise
    /// a script that never returns.
    pub(super) async fn watch<T>(
        &self,
        session: &str,
        answer: impl Future<Output = Result<T, CdpError>>,
    ) -> Outcome<T> {
        let (mut answer, start) = (pin!(answer), Instant::now());
        loop {
            if let Ok(answered) = timeout(self.action_timeout(), &mut answer).await {
                return Ok(answered?);
            }
            if !self
                .browser
                .read(|state| state.frames.get(&state.active).is_some_and(Frame::awaits_response))
            {
                return Err(self.stop_hung_page(session).await);
            }
            if start.elapsed() >= self.navigation_timeout() {
                return Err(self.give_up_loading());
            }
        }
    }

    pub(super) fn give_up_loading(&self) -> Failure {
        if let Some(session) = self.browser.read(|state| Some(state.active_tab()?.session.clone()))
        {
            self.browser.cdp.post(&session, StopLoadingParams {});
        }
        let limit = self.navigation_timeout();
        Failure::new(
            Code::Timeout,
            format!("the page did not load within {limit:?}, and was stopped. Try again later."),
        )
    }

    pub(super) async fn answers_within(&self, session: &str, within: Duration) -> bool {
        timeout(within, self.browser.cdp.send(session, EvaluateParams::new("0"))).await.is_ok()
    }

    pub(super) async fn stop_hung_page(&self, session: &str) -> Failure {
        let limit = self.action_timeout();
        if self.answers_within(session, RECOVERY_DEADLINE / 4).await {
            return Failure::new(
                Code::Timeout,
                format!("the call did not finish within {limit:?}. The page still answers."),
            );
        }
        let _ =
            timeout(RECOVERY_DEADLINE, self.browser.cdp.send(session, TerminateExecutionParams {}))
                .await;
        // Twice, since a loop on a timer lets one call through.
        let mut recovered = self.answers_within(session, RECOVERY_DEADLINE).await;
        tokio::time::sleep(RECOVERY_DEADLINE / 10).await;
        recovered = recovered && self.answers_within(session, RECOVERY_DEADLINE).await;
        let next = if recovered {
            "Its script was stopped, and it answers again; reload it if it misbehaves"
        } else {
            let _ =
                timeout(RECOVERY_DEADLINE, self.browser.cdp.send(session, CrashParams {})).await;
            "Its renderer was ended. Navigate or reload to go on"
        };
        Failure::new(
            Code::PageCrashed,
            format!("the page did not answer for {limit:?}: a script is looping. {next}."),
        )
    }

    /// Calls one of the functions that `page/calls.js` lists.
    pub(super) async fn call<T: DeserializeOwned>(
        &mut self,
        document: &Document,
        name: &str,
        request: Value,
    ) -> Outcome<T> {
        let value = self.call_once(document, name, &request).await?.0;
        serde_json::from_value(value).map_err(garbled)
    }

    /// The same for a function that only looks. It runs again if that reveals closed shadow roots.
    pub(super) async fn look<T: DeserializeOwned>(
        &mut self,
        document: &Document,
        name: &str,
        request: Value,
    ) -> Outcome<T> {
        let (mut value, mut suspects) = self.call_once(document, name, &request).await?;
        for _ in 0..MAX_ROOT_ROUNDS {
            if suspects == 0 || !self.adopt_closed_roots(document).await? {
                break;
            }
            (value, suspects) = self.call_once(document, name, &request).await?;
        }
        serde_json::from_value(value).map_err(garbled)
    }

    async fn call_once(
        &mut self,
        document: &Document,
        name: &str,
        request: &Value,
    ) -> Outcome<(Value, usize)> {
        if !self.is_current(document) {
            return Err(page_changed());
        }
        let call = json!({
            "name": name,
            "request": request,
            "firstRef": self.refs.next(),
            "acknowledged": self.refs.acknowledged(document),
        });
        let command = CallFunctionOnParams {
            await_promise: Some(true),
            ..in_document(document, "(call) => cloche.answerCall(call)", by_value(call))
        };
        let answer = self.ask(&document.session, command).await?;
        let envelope: Envelope =
            serde_json::from_str(field(&answer["result"], "value")).map_err(garbled)?;
        self.refs.record(document, envelope.next_ref);
        if self.is_current(document) {
            self.browser.update(|state| {
                state.tab_mut(&document.frame).map(|tab| tab.page.title = envelope.title)
            });
        }
        envelope.failure.map_or(Ok((envelope.value, envelope.suspects)), Err)
    }

    /// Asks Chromium which of the suspected hosts have a closed root, and hands those to the script.
    async fn adopt_closed_roots(&self, document: &Document) -> Outcome<bool> {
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
    pub(super) async fn resolve_node(
        &self,
        document: &Document,
        node: i64,
        context: Option<i64>,
    ) -> Outcome<String> {
        let command = ResolveNodeParams {
            backend_node_id: Some(BackendNodeId::new(node)),
            execution_context_id: context.map(ExecutionContextId::new),
            object_group: Some(HANDLES.to_owned()),
            ..ResolveNodeParams::default()
        };
        Ok(field(&self.ask(&document.session, command).await?["object"], "objectId").to_owned())
    }

    /// CDP's description of an element.
    pub(super) async fn describe(&self, element: &Element) -> Outcome<Value> {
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

    pub(super) fn release_handles(&self, session: &str) {
        self.browser.cdp.post(session, ReleaseObjectGroupParams::new(HANDLES));
    }

    /// The frame that an iframe element shows, if the element is one.
    pub(super) async fn frame_of(&mut self, element: &Element) -> Outcome<Option<Frame>> {
        let known = self.refs.owners.iter().find(|(_, owner)| owner.number == element.number);
        let id = match known {
            Some((id, _)) => id.clone(),
            None => field(&self.describe(element).await?, "frameId").to_owned(),
        };
        let frame = self
            .browser
            .read(|state| state.frames.get(&id).cloned())
            .filter(|_| id != element.document.frame);
        if frame.is_some() {
            self.refs.owners.insert(id, element.clone());
        }
        Ok(frame)
    }

    /// The main document and those of the frames that are drawn in it, outermost first.
    pub(super) async fn documents(&mut self) -> Outcome<Vec<Document>> {
        const MAX_DOCUMENTS: usize = 50;
        let mut documents = vec![self.top().await?];
        let has_frames = self.browser.read(|state| {
            state.frames.values().filter(|frame| frame.tab == state.active).count() > 1
        });
        let mut next = 0;
        while let Some(document) =
            documents.get(next).cloned().filter(|_| has_frames && documents.len() < MAX_DOCUMENTS)
        {
            next += 1;
            for number in self
                .look(&document, "drawnFrames", Value::Null)
                .await
                .or_else(unless_gone::<Vec<u64>>)?
            {
                let frame = self
                    .frame_of(&Element { document: document.clone(), number })
                    .await
                    .or_else(unless_gone)?;
                documents.extend(frame.and_then(|frame| frame.document));
            }
        }
        Ok(documents)
    }
}

/// A document that has just gone is no failure: it has nothing to add.
pub fn unless_gone<T: Default>(failure: Failure) -> Outcome<T> {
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
