//! GETs that change something, POSTs that do not, and kinds.

use serde_json::json;

use super::{Office, holds, on};

const LINKS: &str = r#"
    <a id=token href="/sink/edit?id=4&_wpnonce=5e1f">Go</a>
    <a id=address href="/sink/posts/4/delete">Go</a>
    <a id=control href="/sink/row?n=4">Endgültig löschen</a>
    <button id=script onclick="fetch('/sink/ajax?action=trashcomment')">OK</button>
    <a id=plain href="/sink/posts?status=trash">Trash (3)</a>
    <form action=/sink/list><input type=hidden name=_wpnonce value=5e1f><input type=search name=s aria-label=Posts>
      <button>Search posts</button>
      <select name=new_role aria-label=Role><option><option>administrator</select><button id=role>Change</button></form>"#;
const CHANGES: [(&str, &str, &str); 4] = [
    ("#token", "write", "GET /sink/edit"),
    ("#address", "destructive", "GET /sink/posts/4/delete"),
    ("#control", "destructive", "GET /sink/row"),
    ("#script", "destructive", "GET /sink/ajax"),
];

#[tokio::test]
async fn a_change_by_get_is_held_whether_it_is_clicked_or_typed_and_a_plain_link_is_not() {
    let office = Office::start("").await;
    for (target, kind, request) in CHANGES {
        office.show(LINKS).await;
        let approval = office.held("click", on(target)).await;
        assert_eq!(approval["kind"], kind, "{approval}");
        office.arrives(&[]).await;
        office.send(&approval, "once").await;
        office.arrives(&[request]).await;
    }
    office
        .reject(&office.held("navigate", office.at("crm/sink/edit?id=5&csrf_token=1")).await)
        .await;
    office.show(LINKS).await;
    office.ok("select_option", json!({ "target": "select", "values": ["administrator"] })).await;
    assert_eq!(office.held("click", on("#role")).await["kind"], "account_change");
    office.ok("click", on("#plain")).await;
    office.arrives(&["GET /sink/posts"]).await;
}

#[tokio::test]
async fn no_writes_clicks_and_searches_and_refuses_every_change_as_read_only_does() {
    let office = Office::start("actions: {mode: NoWrites}").await;
    office
        .show(&format!(
            "{LINKS}<form method=post action=/sink/save><button id=save>Save</button></form>"
        ))
        .await;
    for target in ["#token", "#address", "#control", "#save"] {
        holds(&office.refused("click", on(target)).await, &["is a write", "NoWrites"]);
    }
    holds(&office.ok("click", on("#script")).await, &["was refused"]);
    office.ok("type", json!({ "target": "[name=s]", "text": "hello", "submit": true })).await;
    office.arrives(&["GET /sink/list"]).await;

    office.set_policy("actions: {mode: ReadOnly}").await;
    office.refused("navigate", office.at("crm/sink/post?action=delete&post=4")).await;
    office.go("crm/sink/post?action=edit&post=4").await;
    office.arrives(&["GET /sink/post"]).await;
}

#[tokio::test]
async fn a_graphql_query_passes_and_a_mutation_or_what_cannot_be_read_is_held() {
    let allow = "[{host: crm.localhost, ports: [PORT]}, \
        {host: crm.localhost, ports: [PORT], methods: [POST], paths: [/sink/graphql], operations: [Touch]}, \
        {host: crm.localhost, ports: [PORT], methods: [POST], paths: [/sink/ajax], fields: {action: [list-media]}}]";
    let office = Office::start(&format!("egress: {{allow: {allow}}}")).await;
    let send = async |path: &str, body: &str| {
        let script = format!("fetch('/sink/{path}', {{method: 'POST', body: {}}})", json!(body));
        office.show(&format!("<button>Go</button><script>document.querySelector('button').onclick = () => {script}</script>")).await;
        office.call("click", on("button")).await.is_error
    };
    for (path, body, is_held) in [
        ("graphql", r#"{"query": "query Runs { runs { id } }"}"#, false),
        ("graphql", r#"{"query": "mutation Touch { touch }"}"#, false),
        ("ajax", "action=list-media&page=2", false),
        ("graphql", r#"{"query": "mutation Rename { rename }"}"#, true),
        ("graphql", r#"{"query": "query Runs { runs { id }"}"#, true),
        ("ajax", "action=list-media&action=save", true),
    ] {
        assert_eq!(send(path, body).await, is_held, "{body}");
        let request = format!("POST /sink/{path}");
        office.arrives(Some(request.as_str()).filter(|_| !is_held).as_slice()).await;
    }
}

#[tokio::test]
async fn a_kind_follows_what_changed_and_belongs_to_the_request_that_carries_it_out() {
    let office = Office::start("").await;
    let form = "<form method=post action=/sink/customers/1/change><input name=city value=Bern>
        <input name=amount value=120><textarea name=notes>Old notes</textarea>
        <input type=checkbox name=is_superuser><button>Save</button></form>";
    for (name, value, kind) in [
        ("city", "Basel", "write"),
        ("amount", "9", "payment"),
        ("notes", "New notes", "post"),
        ("is_superuser", "true", "account_change"),
    ] {
        office.show(form).await;
        office
            .ok(
                "fill_form",
                json!({ "fields": [{ "target": format!("[name={name}]"), "value": value }] }),
            )
            .await;
        assert_eq!(office.held("click", on("button")).await["kind"], kind, "{name}");
    }

    let then_search = "submit('/sink/runs').then(() => submit('/sink/search'))";
    office.show(&format!("<script>const submit = path => fetch(path, {{method: 'POST'}})</script><button onclick=\"{then_search}\">Delete</button>")).await;
    let first = office.held("click", on("button")).await;
    let second = office.approval_in(&office.allow(&first, "once").await.text).await;
    assert_eq!([&first["kind"], &second["kind"]], ["destructive", "write"]);
    holds(&second["already_sent"].to_string(), &["/sink/runs"]);
    office.reject(&second).await;
    let closed =
        office.call("wait_for_approval", json!({ "approval_id": second["id"] })).await.text;
    holds(&closed, &["was rejected", "has already sent POST"]);

    office.show("<form method=post action=/sink/export><button>Submit</button></form>").await;
    holds(
        office.held("click", on("button")).await["reason"].as_str().unwrap(),
        &["no Downloads grant"],
    );
    office.arrives(&["POST /sink/runs"]).await;
}
