//! Announcing each approval to an address that the gateway's owner gave.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::hmac;
use cloche_store::{Approval, Event, Store};
use jiff::Timestamp;
use reqwest::{Client, StatusCode, Url, redirect};
use serde_json::json;
use tokio::sync::Semaphore;
use tokio::time::sleep;

use tokio_util::sync::CancellationToken;

use super::ApprovalView;
use crate::Call;

const ATTEMPT_DEADLINE: Duration = Duration::from_secs(10);
/// The seconds before each attempt.
const PAUSES: [u64; 5] = [0, 1, 4, 15, 60];
const MAX_UNDER_WAY: usize = 256;
const BETWEEN_LOOKS: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Webhook {
    url: Url,
    key: hmac::Key,
    client: Client,
    under_way: Arc<Semaphore>,
}

impl Webhook {
    pub fn new(url: Url, secret: &str) -> reqwest::Result<Self> {
        let client = Client::builder().redirect(redirect::Policy::none()).timeout(ATTEMPT_DEADLINE);
        let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
        Ok(Self {
            url,
            key,
            client: client.build()?,
            under_way: Semaphore::new(MAX_UNDER_WAY).into(),
        })
    }

    async fn deliver(&self, body: String) -> Result<(), String> {
        let mut cause = String::new();
        for pause in PAUSES {
            sleep(Duration::from_secs(pause)).await;
            let time = Timestamp::now().as_second();
            let signature = hmac::sign(&self.key, format!("{time}.{body}").as_bytes());
            let request = (self.client.post(self.url.clone()).body(body.clone()))
                .header("content-type", "application/json")
                .header("x-cloche-timestamp", time)
                .header("x-cloche-signature", format!("sha256={}", hex::encode(signature)));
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
            let event =
                outcome_event(&approval, webhook.deliver(body(&approval, public_url)).await);
            if store.finish_announcing(&approval, event.clone()).await.is_err() {
                store.note(event);
            }
        }));
    }
}

fn body(approval: &Approval, public_url: Option<String>) -> String {
    // The caller chose the Host header, and must not choose where the approver signs in.
    let mut shown = json!(ApprovalView::new(approval, &Call { public_url, ..Call::default() }));
    shown["request"] = json!({ "method": approval.write.method, "url": approval.write.url });
    json!({ "event": "approval_requested", "approval": shown }).to_string()
}

fn outcome_event(approval: &Approval, outcome: Result<(), String>) -> Event {
    let event = match outcome {
        Ok(()) => Event::new("webhook", "delivered"),
        Err(cause) => {
            tracing::warn!(approval = approval.id, cause, "the webhook failed");
            Event { details: json!({ "reason": cause }), ..Event::new("webhook", "failed") }
        }
    };
    let event = event.in_session(&approval.namespace, &approval.policy, &approval.session_id);
    Event { approval_id: Some(approval.id.clone()), ..event }
}
