//! Calls on stdio that are sent back to back, or cancelled. An SDK would wait for each answer.

use std::process::Stdio;

use cloche_testkit::{DEADLINE, Gateway, Site, cloche, eventually};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};
use tokio::time::timeout;

use crate::approvals::sent;
use crate::rpc::OLD;

const PAGE: &str = "<input id=field aria-label=Field>
    <button id=save onclick=\"fetch('/sink/' + (field.value || 'empty'), {method: 'POST'})\">Save</button>";

pub struct Pipe {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Pipe {
    pub async fn open(args: &[&str], capabilities: Value) -> Self {
        let mut command = Command::from(cloche());
        command.arg("mcp").args(args).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap()).lines();
        let (mut pipe, client) =
            (Self { process, answers }, json!({ "name": "a", "version": "1" }));
        let hello =
            json!({ "protocolVersion": OLD, "capabilities": capabilities, "clientInfo": client });
        pipe.send(json!({ "id": 0, "method": "initialize", "params": hello })).await;
        pipe.answer(0).await;
        pipe.send(json!({ "method": "notifications/initialized" })).await;
        pipe
    }

    pub async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let line = format!("{message}\n");
        self.process.stdin.as_mut().unwrap().write_all(line.as_bytes()).await.unwrap();
    }

    pub async fn call(&mut self, id: u32, name: &str, arguments: Value) {
        let params = json!({ "name": name, "arguments": arguments });
        self.send(json!({ "id": id, "method": "tools/call", "params": params })).await;
    }

    async fn cancel(&mut self, id: u32) {
        self.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }))
            .await;
    }

    pub async fn next(&mut self) -> Value {
        timeout(DEADLINE, self.answers.next_line())
            .await
            .unwrap()
            .unwrap()
            .unwrap()
            .parse()
            .unwrap()
    }

    pub async fn answer(&mut self, id: u32) -> Value {
        loop {
            let mut message = self.next().await;
            if message["id"] == id && message["method"].is_null() {
                return message["result"].take();
            }
        }
    }
}

async fn assert_order_and_cancelling(site: &Site, args: &[&str]) {
    let mut pipe = Pipe::open(args, json!({})).await;
    pipe.call(1, "browser_navigate", json!({ "url": site.put("form", PAGE).await })).await;
    let (typing, click) =
        (|text| json!({ "target": "#field", "text": text }), json!({ "target": "#save" }));
    for round in 1..=8 {
        pipe.call(round * 10, "browser_type", typing(round.to_string())).await;
        pipe.call(round * 10 + 1, "browser_click", click.clone()).await;
    }
    pipe.answer(81).await;
    let mut expected = Vec::from_iter((1..=8).map(|round| format!("POST /sink/{round}")));
    assert_eq!(sent(site).await, expected);

    let steps = json!([
        { "tool": "browser_click", "arguments": click },
        { "tool": "browser_wait_for", "arguments": { "time": 50 } },
        { "tool": "browser_click", "arguments": click },
    ]);
    pipe.call(100, "browser_batch", json!({ "steps": steps })).await;
    pipe.call(101, "browser_click", click.clone()).await;
    eventually("the wait began", async || sent(site).await.len() > 8).await;
    pipe.cancel(101).await;
    pipe.cancel(100).await;
    pipe.call(102, "browser_type", typing("last".into())).await;
    pipe.call(103, "browser_click", click).await;
    let after = timeout(std::time::Duration::from_secs(45), pipe.answer(103)).await;
    assert_eq!(after.expect("the wait went on")["isError"], false);
    expected.extend(["POST /sink/8".into(), "POST /sink/last".into()]);
    assert_eq!(sent(site).await, expected);
}

#[tokio::test]
async fn calls_run_in_order_and_a_cancelled_one_does_not_start_on_embedded_stdio() {
    let site = Site::start();
    assert_order_and_cancelling(&site, &["--allow", &site.host(), "--actions=allow"]).await;
}

#[tokio::test]
async fn calls_run_in_order_and_a_cancelled_one_does_not_start_over_the_bridge() {
    let site = Site::start();
    let gateway = Gateway::start(&["--allow", &site.host(), "--actions=allow"]);
    assert_order_and_cancelling(&site, &["--url", &gateway.url]).await;
}
