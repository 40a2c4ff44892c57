//! What a person sees of a write.

use serde_json::json;

use super::person;
use crate::identity::tenants::Tenants;

const TRANSFER: &str = "<form method=post action=/sink/pay enctype=multipart/form-data>
    <input type=hidden name=csrf value=abc>
    <p><label>Reference <input name=ref value=Jam></label>
    <p><label>Pay to <select id=to name=f1><option value=12>Rent<option value=77>Ada's savings</select></label>
    <p><label>Amount <input id=amount name=f2 value=84.00></label>
    <p><label><input id=notify type=checkbox name=notify checked> Send a receipt</label>
    <p><label>Invoice <input id=proof type=file name=proof></label>
    <p><button id=next>Pay</button></form>";
/// Its field has no name, and its default follows its value, as in React.
const EDITOR: &str = r#"<label>Title <input id=title value=Draft oninput="this.defaultValue = this.value"></label>
    <button id=next onclick="fetch('/sink/graphql', { method: 'POST', body: JSON.stringify(
        { query: 'mutation { save }', variables: { post: { id: 7, headline: $('title').value } } }) })">Save</button>"#;

#[tokio::test]
async fn a_person_is_notified_reads_what_changed_first_previews_a_file_and_withdraws() {
    let tenants = Tenants::start();
    let (session, editor) =
        (tenants.open(TRANSFER).await, tenants.site.put("editor", EDITOR).await);
    person("form", &tenants.gateway.url, &[&session, &editor]).await;
    assert_eq!(tenants.received().await, json!(["POST /sink/graphql"]));
}
