//! One link of the live view.

use cloche_protocol::tokens::Scope;
use cloche_testkit::DEADLINE;
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;

use crate::bare_browser::Socket;
use crate::writes::rig::Rig;

pub struct Viewer(Box<dyn Socket>);

impl Viewer {
    pub async fn join(rig: &Rig, hello: Value) -> Self {
        if hello["person"].is_string() {
            rig.browser.tickets.issue_for_person();
        }
        let opened = rig.browser.endpoint.open(&rig.browser.gateway, Scope::Drive, DEADLINE).await;
        let mut viewer = Self(Box::new(opened.unwrap()));
        viewer.send(json!({ "id": 1, "method": "Cloche.live", "params": hello })).await;
        viewer
    }

    pub async fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).await.unwrap();
    }

    /// The next binary message, or `None` once the link has closed.
    pub async fn bytes(&mut self) -> Option<Vec<u8>> {
        loop {
            let next = timeout(DEADLINE / 3, self.0.next()).await.expect("no frame came");
            if let Message::Binary(bytes) = next?.ok()? {
                return Some(bytes.into());
            }
        }
    }

    pub async fn frame(&mut self) -> Vec<u8> {
        self.bytes().await.unwrap()
    }

    /// The next text message that holds `part`.
    pub async fn told(&mut self, part: &str) -> Value {
        let found = async {
            loop {
                match self.0.next().await.unwrap().unwrap() {
                    Message::Text(text) if text.contains(part) => return text,
                    _ => {}
                }
            }
        };
        let text = timeout(DEADLINE / 3, found).await;
        serde_json::from_str(&text.unwrap_or_else(|_| panic!("never told {part:?}"))).unwrap()
    }

    pub async fn take(&mut self) {
        self.send(json!({ "type": "take" })).await;
        self.told("\"inControl\":true").await;
    }

    pub async fn click(&mut self, band: u32) {
        for (kind, buttons) in [("move", 0), ("down", 1), ("up", 0)] {
            let y = 50 * band + 15;
            let event =
                json!({ "type": "mouse", "kind": kind, "x": 30, "y": y, "buttons": buttons });
            self.send(event).await;
        }
    }

    pub async fn keys(&mut self, keys: &[&str], modifiers: u8) {
        for (key, down) in keys.iter().flat_map(|key| [(*key, true), (*key, false)]) {
            let (code, number) = match key {
                "Backspace" => (key.to_owned(), 8),
                "Tab" => (key.to_owned(), 9),
                "Enter" => (key.to_owned(), 13),
                _ => (format!("Key{}", key.to_uppercase()), 0),
            };
            let event = json!({ "type": "key", "down": down, "key": key, "code": code, "keyCode": number, "modifiers": modifiers });
            self.send(event).await;
        }
    }
}
