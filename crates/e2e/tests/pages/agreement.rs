//! Snapshots beside Chromium's own accessibility tree, on the example pages of UI libraries.
//! With `--nocapture` it prints the figures of docs/pages.md, and every disagreement.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use cloche_protocol::commands::{Navigate, Snapshot};
use cloche_protocol::link::Link;
use cloche_protocol::tokens::Scope;
use cloche_testkit::repository;
use serde_json::{Value, json};

use crate::bare_browser::{BareBrowser, allowing};
use crate::page::SHELL;
use crate::responses::{Expect, send};

/// Controls, headings and landmarks. Table cells and list items take their text as it is drawn.
const COMPARED: [&str; 20] = [
    "button",
    "checkbox",
    "combobox",
    "link",
    "menuitem",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "textbox",
    "heading",
    "banner",
    "contentinfo",
    "dialog",
    "main",
    "navigation",
    "region",
    "table",
];
const REQUIRED_SHARE: f64 = 0.97;

type Line = (String, String);

struct Packages(Child, u16);

impl Packages {
    fn serve() -> Self {
        let mut server = Command::new("python3")
            .args(["-u", "-m", "http.server", "0", "--bind", "127.0.0.1"])
            .current_dir(repository().join("node_modules"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("run npm ci first");
        let mut line = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let port = line.split_once("port ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
        Self(server, port)
    }
}

impl Drop for Packages {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn entries(folder: &str) -> Vec<String> {
    let listed =
        fs::read_dir(repository().join("node_modules").join(folder)).expect("run npm ci first");
    let mut paths: Vec<_> =
        listed.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display())).collect();
    paths.sort();
    paths
}

fn libraries() -> [(&'static str, Vec<String>); 3] {
    let components = entries("govuk-frontend/dist/govuk/components").into_iter();
    let examples = components.map(|component| format!("{component}/template-default.html"));
    [
        (
            "GOV.UK Frontend",
            examples.filter(|path| repository().join("node_modules").join(path).exists()).collect(),
        ),
        (
            "SB Admin 2",
            entries("startbootstrap-sb-admin-2")
                .into_iter()
                .filter(|path| path.ends_with(".html"))
                .collect(),
        ),
        ("reveal.js", vec!["reveal.js/demo.html".to_owned(), "reveal.js/index.html".to_owned()]),
    ]
}

/// Icon fonts' private characters are dropped, spaces are squeezed, and long names are cut.
fn line(role: &str, name: &str) -> Option<Line> {
    let name: String = name.chars().filter(|c| !('\u{e000}'..='\u{f8ff}').contains(c)).collect();
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(140).collect();
    let role = if role.starts_with("DisclosureTriangle") { "button" } else { role };
    COMPARED.contains(&role).then(|| (role.to_owned(), name))
}

async fn snapshot_lines(link: &Link) -> Vec<Line> {
    let whole = Snapshot { target: Some("body".to_owned()), max_bytes: Some(50_000), cursor: None };
    let text = send(link, whole).await.unwrap().done().text.unwrap();
    assert!(!text.contains("[cursor="), "the page is too large to compare in one piece");
    let parse = |text: &str| {
        let text = text.trim().strip_prefix("- ")?;
        let (role, rest) = text.split_at(text.find([' ', ':']).unwrap_or(text.len()));
        let name = serde_json::Deserializer::from_str(rest)
            .into_iter::<String>()
            .next()
            .and_then(Result::ok);
        line(role, &name.unwrap_or_default())
    };
    text.lines().filter_map(parse).collect()
}

fn reference_lines(tree: &Value) -> Vec<Line> {
    let nodes =
        tree["result"]["nodes"].as_array().unwrap().iter().filter(|node| node["ignored"] != true);
    nodes
        .filter_map(|node| {
            line(
                node["role"]["value"].as_str()?,
                node["name"]["value"].as_str().unwrap_or_default(),
            )
        })
        .collect()
}

#[tokio::test]
async fn roles_and_names_agree_with_chromiums_accessibility_tree() {
    let packages = Packages::serve();
    let browser = BareBrowser::start(SHELL, None).await;
    let mut binding = browser.binding("one", 1, allowing(packages.1));
    binding.policy.actions.grants.push(cloche_policy::Grant::RawCdp);
    browser.bind(&binding).await.unwrap();
    let link = browser.link(&browser.gateway, Scope::Drive).await.unwrap();
    let mut cdp = browser.cdp().await;
    for (library, pages) in libraries() {
        let (mut agreed, mut missing, mut extra) = (0_u32, 0, 0);
        for page in &pages {
            let url = format!("http://127.0.0.1:{}/{page}", packages.1);
            send(&link, Navigate { url }).await.unwrap().done();
            let mut ours = snapshot_lines(&link).await;
            for wanted in reference_lines(&cdp.call("Accessibility.getFullAXTree", json!({})).await)
            {
                if let Some(at) = ours.iter().position(|line| *line == wanted) {
                    ours.remove(at);
                    agreed += 1;
                } else {
                    println!("{page}: only in the tree: {wanted:?}");
                    missing += 1;
                }
            }
            for line in ours {
                println!("{page}: only in the snapshot: {line:?}");
                extra += 1;
            }
        }
        println!(
            "{library}: {} pages, {agreed} agree, {missing} only in the tree, {extra} only in the snapshot",
            pages.len()
        );
        assert!(
            f64::from(agreed) / f64::from(agreed + missing + extra) >= REQUIRED_SHARE,
            "{library} disagrees"
        );
    }
}
