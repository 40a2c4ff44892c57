//! Announcing each approval to an address that the gateway's owner gave.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::hmac;
use cloche_store::{Approval, Event};
use jiff::Timestamp;
use reqwest::{Client, StatusCode, Url, redirect};
use serde_json::json;
use tokio::sync::Semaphore;

use super::{approval_json, page_url};
use crate::sessions::hex;
use crate::{Call, Tools};

const ATTEMPT_DEADLINE: Duration = Duration::from_secs(10);
/// The seconds before each attempt.
const PAUSES: [u64; 5] = [0, 1, 4, 15, 60];
const MAX_UNDER_WAY: usize = 256;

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
        let _turn = self.under_way.try_acquire().map_err(|_| "too many are under way")?;
        let mut cause = String::new();
        for pause in PAUSES {
            tokio::time::sleep(Duration::from_secs(pause)).await;
            let time = Timestamp::now().as_second();
            let signature = hmac::sign(&self.key, format!("{time}.{body}").as_bytes());
            let request = (self.client.post(self.url.clone()).body(body.clone()))
                .header("content-type", "application/json")
                .header("x-cloche-timestamp", time)
                .header("x-cloche-signature", format!("sha256={}", hex(signature.as_ref())));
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

impl Tools {
    pub(super) fn announce(&self, approval: &Approval, call: &Call) {
        let Some(webhook) = self.settings.webhook.clone() else { return };
        let mut shown = approval_json(approval, call);
        // The caller chose the Host header, and must not choose where the approver signs in.
        shown["url"] = page_url(&approval.id, call.public_url.as_deref()).into();
        shown["request"] = json!({ "method": approval.write.method, "url": approval.write.url });
        let body = json!({ "event": "approval_requested", "approval": shown }).to_string();
        let (store, approval) = (self.store.clone(), approval.clone());
        tokio::spawn(async move {
            let event = match webhook.deliver(body).await {
                Ok(()) => Event::new("webhook", "delivered"),
                Err(cause) => {
                    tracing::warn!(approval = approval.id, cause, "the webhook failed");
                    Event { details: json!({ "reason": cause }), ..Event::new("webhook", "failed") }
                }
            };
            let event =
                event.in_session(&approval.namespace, &approval.policy, &approval.session_id);
            store.note(Event { approval_id: Some(approval.id), ..event });
        });
    }
}
