//! The loop against each vendor's API, on good days and bad.

use std::process::Command;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_testkit::{eventually, http, ref_of};
use futures::future::join_all;
use serde_json::{Value, json};

use super::model::{Model, Say};
use super::vendors::KEY;
use super::{PROVIDERS, assert_holds, click, desk, desk_with, masked_desk, post, run};
use crate::approvals::{Desk, sent};
use crate::get;

const FLAGS: &[&str] = &["--actions", "allow", "--log", "debug,genai=trace"];

#[tokio::test]
async fn every_vendor_drives_the_page_and_no_unsound_answer_is_acted_on() {
    let (model, desk) = desk(FLAGS).await;
    drive_with_each(&PROVIDERS, &model, &desk).await;
    assert!(model.asked("save-with-openai")[0]["messages"].is_array());
}

#[tokio::test]
async fn openais_own_host_is_asked_through_its_responses_api() {
    let model = Model::start().await;
    drive_with_each(&["openai"], &model, &desk_with(&model.env_as_openai(), FLAGS).await).await;
    assert!(model.asked("save-with-openai")[0]["input"].is_array());
}

async fn drive_with_each(names: &[&str], model: &Model, desk: &Desk) {
    let providers = get(&desk.gateway, "/agent/providers").await;
    let mut shown = providers.to_string();
    for (index, &provider) in names.iter().enumerate() {
        let listed = &providers[index];
        assert_eq!((&listed["provider"], &listed["configured"]), (&json!(provider), &json!(true)));
        let goal = format!("save-with-{provider}");
        let other = json!({ "target": "#other" });
        let both = [
            ("browser_click".into(), json!({ "target": "#save" })),
            ("browser_click".into(), other.clone()),
        ];
        model.script(
            &goal,
            [
                Say::Error { status: 529, retry_after: Some("0") },
                Say::CutOff("browser_click", other.clone()),
                Say::Garbage,
                Say::Calls(both.into()),
                Say::call("browser_take_screenshot", json!({})),
                Say::text("Saved."),
            ],
        );
        let done = run(desk, json!({ "provider": provider, "goal": goal }), "done").await;
        assert_eq!(sent(&desk.site).await, vec!["POST /sink/save"; index + 1]);
        assert_eq!(done["answer"], "Saved.");
        let actions = done["steps"].as_array().unwrap().iter().map(|it| &it["decision"]["action"]);
        assert_eq!(Vec::from_iter(actions), ["click", "take_screenshot", "done"]);
        let usage = ["requests", "input_tokens", "output_tokens"].map(|name| &done["usage"][name]);
        assert_eq!(usage, [6, 500, 50]);
        assert_eq!(done["steps"][0]["observation"]["url"], desk.site.url("/own/desk"));
        assert_eq!(done["final_session"]["id"], desk.id);
        let asked = model.asked(&goal);
        assert_holds(&asked[0], r#"button \"Save\" [ref="#);
        assert_holds(&asked[4], "Not run.");
        assert_holds(&asked[5], "image/");

        let busy = |status, wait| Say::Error { status, retry_after: Some(wait) };
        for (case, (says, error)) in [
            (vec![Say::Refusal], "the model refused"),
            (vec![Say::CutOff("browser_click", other); 3], "cut off. Gave up after 3"),
            (vec![Say::Garbage; 3], "malformed. Gave up after 3"),
            (vec![Say::text(" "); 3], "empty"),
            (vec![Say::Endless], "over 4 MiB"),
            (vec![busy(401, "0")], "_API_KEY"),
            (vec![busy(500, "0"); 4], "answered 500: trouble with [key]. Gave up after 4"),
            (vec![busy(429, "3600")], "Try again in 3600 s"),
        ]
        .into_iter()
        .enumerate()
        {
            let (goal, requests) = (format!("fail-{case}-with-{provider}"), says.len());
            model.script(&goal, says.into_iter().chain([click("#other")]));
            let failed = run(desk, json!({ "provider": provider, "goal": goal }), "error").await;
            assert_holds(&failed["error"], error);
            assert_eq!(model.asked(&goal).len(), requests, "{error}");
            shown += &failed.to_string();
        }
    }
    assert_eq!(sent(&desk.site).await, vec!["POST /sink/save"; names.len()]);
    let metrics = http().get(format!("{}/metrics", desk.gateway.url)).send().await.unwrap();
    let metrics = metrics.text().await.unwrap();
    assert!(metrics.contains(r#"cloche_model_requests_total{outcome="ok",provider="openai"} 3"#));
    shown += &get(&desk.gateway, "/audit/events?limit=1000").await.to_string();
    assert!(!(shown + &desk.gateway.log()).contains(KEY));
}

#[tokio::test]
async fn a_run_keeps_to_its_limits_and_steps_can_be_chained() {
    let (model, desk) = desk(&[]).await;
    let task = |goal: &str, mut more: Value| {
        (more["provider"], more["goal"]) = ("openai".into(), goal.into());
        more
    };
    let look = || Say::call("browser_snapshot", json!({}));
    model.script("for-ever", vec![look(); 9]);
    run(&desk, task("for-ever", json!({ "max_steps": 2 })), "max_steps_reached").await;
    assert_eq!(model.asked("for-ever").len(), 2);
    let limits = json!({ "max_tokens": 221, "observation_limit": 1 });
    run(&desk, task("for-ever", limits), "token_limit_reached").await;
    let asked = model.asked("for-ever");
    assert_eq!((asked.len(), asked[2].to_string().matches("[ref=").count()), (5, 1));
    model.script("silence", [Say::Hang]);
    run(&desk, task("silence", json!({ "max_seconds": 1 })), "time_limit_reached").await;

    model.script("crowd", vec![Say::Hang; 4]);
    let crowd = join_all([(); 4].map(|()| post(&desk, "run", task("crowd", json!({})))));
    let one_more = async {
        eventually("four runs are under way", async || model.asked("crowd").len() == 4).await;
        post(&desk, "step", task("crowd", json!({}))).await
    };
    let (status, refusal) = tokio::select! {
        ended = crowd => panic!("{ended:?}"),
        answer = one_more => answer,
    };
    assert_eq!((status, &refusal["error"]["code"]), (429, &json!("limit_exceeded")), "{refusal}");
    model.script("roomy", [Say::text("Ok")]);
    let has_room = async || post(&desk, "run", task("roomy", json!({}))).await.0 == 200;
    eventually("a caller who hung up left room", has_room).await;

    model.script("patience", [Say::Error { status: 429, retry_after: Some("1") }, Say::text("Ok")]);
    run(&desk, task("patience", json!({})), "done").await;
    let times = model.asked_at("patience");
    assert!(times[1] - times[0] >= Duration::from_secs(1));

    let no_pictures = Say::Error { status: 400, retry_after: None };
    let picture = Say::call("browser_take_screenshot", json!({}));
    model.script("text-only", [picture, no_pictures, Say::text("Ok")]);
    run(&desk, task("text-only", json!({})), "done").await;

    let typing = Say::call("browser_type", json!({ "target": "#field", "text": "quince" }));
    model.script("by-steps", [typing, Say::call("browser_request_human_takeover", json!({}))]);
    let (status, first) = post(&desk, "step", task("by-steps", json!({}))).await;
    assert_eq!((status, &first["status"]), (200, &json!("acted")), "{first}");
    let forged = format!("e{}", first["continuation"].as_str().unwrap());
    assert_eq!(
        post(&desk, "step", task("by-steps", json!({ "continuation": forged }))).await.0,
        400
    );
    let going_on = task("by-steps", json!({ "continuation": first["continuation"] }));
    assert_eq!(post(&desk, "step", going_on).await.1["status"], "takeover");
    assert_holds(&model.asked("by-steps")[1]["messages"][2]["tool_calls"], "quince");

    for bad in [json!({ "provider": "bard", "goal": "g" }), task("g", json!({ "base_url": "x" }))] {
        let (status, answer) = post(&desk, "run", bad).await;
        assert_eq!((status, &answer["error"]["code"]), (400, &json!("invalid_argument")));
    }
}

#[tokio::test]
async fn a_description_becomes_a_ref_that_works_and_only_a_redacted_picture_leaves() {
    let args = ["--actions", "allow", "--vision-provider", "claude"];
    let page = "<p style='font: 32px sans-serif'>Customer<br>4111 1111 1111 1111</p>";
    let (model, desk, masked) = masked_desk("{screenshots: true}", &args, page).await;
    let (gateway, id) = (&desk.gateway, desk.id.as_str());
    let find = async |description: &str, answers: &[Value]| {
        model.script(description, answers.iter().map(|answer| Say::text(&answer.to_string())));
        gateway.call(id, "browser.find_by_vision", json!({ "description": description })).await
    };
    let save = ref_of(&gateway.ok(id, "browser_snapshot", json!({})).await, "Save");
    let found: Value =
        find("first-button", &[json!("hm"), json!({ "ref": save })]).await.text.parse().unwrap();
    let queried = gateway.call(id, "browser.find_elements", json!({ "selector": "#save" })).await;
    let bbox = &queried.json["structuredContent"]["elements"][0]["bbox"];
    assert_eq!(found["ref"], save);
    for side in ["x", "y", "width", "height"] {
        assert!(
            (found["bbox"][side].as_f64().unwrap() - bbox[side].as_f64().unwrap()).abs() <= 1.0
        );
    }
    let pointed = find("by-point", &[json!({ "x": found["x"], "y": found["y"] })]).await;
    let target = pointed.text.parse::<Value>().unwrap()["ref"].clone();
    gateway.ok(id, "browser_click", json!({ "target": target })).await;
    assert_eq!(sent(&desk.site).await, ["POST /sink/save"]);
    for made_up in [json!({ "found": false }), json!({ "ref": "e999" }), json!({ "x": -5, "y": 9 })]
    {
        assert!(find("no-such-thing", &[made_up]).await.text.starts_with("not_found: "));
    }

    model.script("a-card", [Say::text(r#"{"x": 20, "y": 40}"#)]);
    gateway.ok(&masked, "browser_find_by_vision", json!({ "description": "a-card" })).await;
    let left = &model.asked("a-card")[0]["messages"][0]["content"][0]["source"]["data"];
    let picture = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&picture, STANDARD.decode(left.as_str().unwrap()).unwrap()).unwrap();
    let mut tesseract = Command::new("tesseract");
    let read =
        tesseract.arg(picture.path()).arg("-").env("OMP_THREAD_LIMIT", "1").output().unwrap();
    let read = String::from_utf8_lossy(&read.stdout);
    assert!(read.contains("Customer") && !read.contains("111"), "{read}");
}
