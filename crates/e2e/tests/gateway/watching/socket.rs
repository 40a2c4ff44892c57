//! A viewer's WebSocket.

use cloche_testkit::{DEADLINE, OPERATOR_TOKEN};
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

#[derive(Debug)]
pub struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    pub async fn open(base: &str, path: &str, headers: &[(&str, &str)]) -> Result<Self, u16> {
        let url = format!("{}{path}", base.replacen("http", "ws", 1));
        let request = ClientRequestBuilder::new(url.parse().unwrap());
        let request =
            headers.iter().fold(request, |it, (name, value)| it.with_header(*name, *value));
        match connect_async(request).await {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(Error::Http(refusal)) => Err(refusal.status().as_u16()),
            Err(other) => panic!("{path}: {other}"),
        }
    }

    /// A session's live view, on a gateway with no authentication.
    pub async fn as_operator(base: &str, session: &str) -> Self {
        let (path, bearer) =
            (format!("/sessions/{session}/live"), format!("Bearer {OPERATOR_TOKEN}"));
        Self::open(base, &path, &[("authorization", &bearer), ("origin", base)]).await.unwrap()
    }

    pub async fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).await.unwrap();
    }

    /// Whether it arrives is the gateway's to say.
    pub async fn try_send(&mut self, message: Message) {
        let _ = self.0.send(message).await;
    }

    pub async fn until<T>(&mut self, what: &str, pick: impl Fn(Message) -> Option<T>) -> T {
        let found = async {
            while let Some(Ok(message)) = self.0.next().await {
                if let Some(found) = pick(message) {
                    return Some(found);
                }
            }
            None
        };
        timeout(DEADLINE / 3, found).await.ok().flatten().unwrap_or_else(|| panic!("no {what}"))
    }

    pub async fn bytes(&mut self) -> Vec<u8> {
        self.until("frame", |it| it.is_binary().then(|| it.into_data().into())).await
    }

    /// The next text message that holds `part`.
    pub async fn told(&mut self, part: &str) -> Value {
        let pick = |it: Message| it.to_text().ok().filter(|it| it.contains(part))?.parse().ok();
        self.until(part, pick).await
    }

    pub async fn close_code(&mut self) -> u16 {
        let pick = |message| match message {
            Message::Close(frame) => frame.map(|frame| frame.code.into()),
            _ => None,
        };
        self.until("close", pick).await
    }

    pub async fn take(&mut self) -> Value {
        self.send(json!({ "type": "take" })).await;
        self.told("\"inControl\":true").await
    }

    pub async fn release(&mut self) {
        self.send(json!({ "type": "release" })).await;
        self.told("\"inControl\":false").await;
    }

    /// Fills in the field of [`super::LOGIN`], and submits it.
    pub async fn log_in(&mut self, password: &str) {
        for (kind, buttons) in [("down", 1), ("up", 0)] {
            let click = json!({ "type": "mouse", "kind": kind, "x": 30, "y": 30, "buttons": buttons, "clicks": 1 });
            self.send(click).await;
        }
        self.send(json!({ "type": "paste", "text": password })).await;
        for down in [true, false] {
            let key = json!({ "type": "key", "down": down, "key": "Enter", "code": "Enter", "keyCode": 13 });
            self.send(key).await;
        }
    }
}
