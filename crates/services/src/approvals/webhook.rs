//! Announcing each approval, and each request for a person, to an address that the gateway's owner gave.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::hmac;
use cloche_policy::redaction::Scrubber;
use cloche_protocol::clip;
use cloche_sessions::Session;
use cloche_store::{Approval, Event, Store};
use jiff::Timestamp;
use reqwest::{Client, StatusCode, Url, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use tokio::sync::Semaphore;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{ApprovalView, slack};
use crate::audit::session_event;
use crate::{Call, Context};

const ATTEMPT_DEADLINE: Duration = Duration::from_secs(10);
/// The seconds before each attempt.
const PAUSES: [u64; 5] = [0, 1, 4, 15, 60];
const MAX_UNDER_WAY: usize = 256;
const MAX_REASON_BYTES: usize = 1000;
const BETWEEN_LOOKS: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub enum WebhookFormat {
    /// Ours, signed with this secret.
    Signed(SecretString),
    /// The address is its secret.
    Slack,
}

#[derive(Clone)]
pub struct Webhook {
    url: Url,
    format: WebhookFormat,
    client: Client,
    under_way: Arc<Semaphore>,
}

impl Webhook {
    pub fn new(url: Url, format: WebhookFormat) -> reqwest::Result<Self> {
        let client = Client::builder().redirect(redirect::Policy::none()).timeout(ATTEMPT_DEADLINE);
        Ok(Self {
            url,
            format,
            client: client.build()?,
            under_way: Semaphore::new(MAX_UNDER_WAY).into(),
        })
    }

    async fn deliver(&self, body: String) -> Result<(), String> {
        let mut cause = String::new();
        for pause in PAUSES {
            sleep(Duration::from_secs(pause)).await;
            let mut request = (self.client.post(self.url.clone()).body(body.clone()))
                .header("content-type", "application/json");
            if let WebhookFormat::Signed(secret) = &self.format {
                let key = hmac::Key::new(hmac::HMAC_SHA256, secret.expose_secret().as_bytes());
                let time = Timestamp::now().as_second();
                let signature = hmac::sign(&key, format!("{time}.{body}").as_bytes());
                request = (request.header("x-cloche-timestamp", time))
                    .header("x-cloche-signature", format!("sha256={}", hex::encode(signature)));
            }
            cause = match request.send().await.map(|response| response.status()) {
                Ok(status) if status.is_success() => return Ok(()),
                Ok(status)
                    if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS =>
                {
                    format!("it answered {status}")
                }
                Ok(status) => return Err(format!("it answered {status}")),
                // The address is often a credential itself.
                Err(error) => error.without_url().to_string(),
            };
        }
        Err(cause)
    }
}

pub struct Announcer {
    pub(crate) store: Store,
    pub(crate) webhook: Option<Webhook>,
    pub(crate) stop: CancellationToken,
}

impl Announcer {
    /// Announces, until it is dropped, the pending approvals that no gateway has seen through.
    pub async fn take_over(&self, public_url: Option<String>) {
        while self.webhook.is_some() {
            for approval in self.store.unannounced_approvals().await.unwrap_or_default() {
                self.announce(approval, public_url.clone());
            }
            sleep(BETWEEN_LOOKS).await;
        }
    }

    /// Does not wait. One that finds no room is left to [`Self::take_over`].
    pub(super) fn announce(&self, approval: Approval, public_url: Option<String>) {
        let Some(webhook) = self.webhook.clone() else { return };
        let Ok(room) = webhook.under_way.clone().try_acquire_owned() else { return };
        let store = self.store.clone();
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
            let _room = room;
            let Ok(Some(_lease)) = store.begin_announcing(&approval).await else { return };
            let outcome =
                webhook.deliver(approval_body(&approval, &webhook.format, public_url)).await;
            let event = outcome_event(outcome);
            let event =
                event.in_session(&approval.namespace, &approval.policy, &approval.session_id);
            let event = Event { approval_id: Some(approval.id.clone()), ..event };
            if store.finish_announcing(&approval, event.clone()).await.is_err() {
                store.note(event);
            }
        }));
    }

    /// Records that a person is asked for, and announces it. Does not wait.
    pub(crate) fn ask_for_person(&self, cx: &Context, session: &Session, reason: &str) {
        self.store.note(session_event("takeover", "requested", session).by(cx.caller()));
        let Some(webhook) = self.webhook.clone() else { return };
        let body = person_body(cx, session, reason, &webhook.format);
        let (store, session) = (self.store.clone(), session.clone());
        let room = webhook.under_way.clone().try_acquire_owned();
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
            let outcome = match room {
                Ok(_room) => webhook.deliver(body).await,
                Err(_) => Err(format!("{MAX_UNDER_WAY} others are under way")),
            };
            store.note(outcome_event(outcome).in_session(
                &session.namespace,
                &session.policy,
                &session.id,
            ));
        }));
    }
}

/// The caller chose the Host header, and must not choose where a person signs in.
fn as_configured(public_url: Option<String>) -> Call {
    Call { public_url, ..Call::default() }
}

fn approval_body(
    approval: &Approval,
    format: &WebhookFormat,
    public_url: Option<String>,
) -> String {
    let view = ApprovalView::new(approval, &as_configured(public_url));
    if let WebhookFormat::Slack = format {
        let ApprovalView { summary, reason, action, requester, namespace, policy, url, .. } = &view;
        let asked = format!("Asked by {requester}, under {namespace}/{policy}: {action}");
        return slack::message("An approval waits.", &[summary, reason, &asked], url).to_string();
    }
    let mut shown = json!(view);
    shown["request"] = json!({ "method": approval.write.method, "url": approval.write.url });
    json!({ "event": "approval_requested", "approval": shown }).to_string()
}

fn person_body(cx: &Context, session: &Session, reason: &str, format: &WebhookFormat) -> String {
    let Session { id, namespace, policy, .. } = session;
    let (url, requester) =
        (as_configured(cx.call.public_url.clone()).session_link(id), &cx.caller().name);
    let reason = clip(&Scrubber::default().text(reason), MAX_REASON_BYTES);
    let body = match format {
        WebhookFormat::Slack => {
            let asked = format!("Asked by {requester}, under {namespace}/{policy}");
            slack::message("An agent asks for a person.", &[&reason, &asked], &url)
        }
        WebhookFormat::Signed(_) => json!({
            "event": "person_requested",
            "takeover": {
                "session_id": id, "namespace": namespace, "policy": policy,
                "requester": requester, "reason": reason, "url": url,
            },
        }),
    };
    body.to_string()
}

fn outcome_event(outcome: Result<(), String>) -> Event {
    match outcome {
        Ok(()) => Event::new("webhook", "delivered"),
        Err(cause) => {
            tracing::warn!(cause, "the webhook failed");
            Event { details: json!({ "reason": cause }), ..Event::new("webhook", "failed") }
        }
    }
}
