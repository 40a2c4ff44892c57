use serde_json::json;

use crate::scrubber;

#[test]
fn credentials_in_forms_json_multipart_and_addresses_are_hidden_with_every_class_off() {
    let part = |name: &str, value: &str| {
        format!("--b\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
    };
    let multipart = part("user", "ada") + &part("password", "«a b\r\nc»") + "--b--";
    for case in [
        "user=ada&password=«p%26w+d'!»&next=1",
        "user%5Bpassword_confirmation%5D=«x»&a=1",
        "https://shop.test/?accessToken=«abc»&a=1",
        "https://shop.test/?next=%2Fin%3Fapi_key%3D«abc»%26a%3D1",
        "https://ada:«p%40ss:w@rd»@shop.test/a@b",
        "https://«token»@shop.test/",
        "/go?to=https%3A%2F%2Fada%3A«pw»%40shop.test%2F",
        r#"{"user":"ada","password" : "«a\"b, c»","n":1}"#,
        r#"{"body":"{\"client_secret\":\"«abc»\"}"}"#,
        r#"{"pin":«1234»}"#,
        r#"{"password":"«cut sho»"#,
        &multipart,
    ] {
        let (before, after) = (case.split_once('«').unwrap().0, case.split_once('»').unwrap().1);
        let text = case.replace(['«', '»'], "");
        assert_eq!(scrubber("classes: []").text(&text), format!("{before}[hidden]{after}"));
    }
}

#[test]
fn json_keeps_its_shape_and_its_ids() {
    let hex = "9f86d081884c7d659a2feaa0c55ad015";
    let mut value = json!({
        "Authorization": "Basic abc", "otp": 123_456, "token": "{{secret:shop}}", "hash": hex,
        "fields": [{ "name": "pwd", "value": "x" }, { "name": "city", "value": "Oslo" }],
        "ada@example.org": { "note": hex, "password": null, "count": 3 },
    });
    scrubber("{}").json(&mut value);
    let expected = json!({
        "Authorization": "[hidden]", "otp": "[hidden]", "token": "{{secret:shop}}", "hash": hex,
        "fields": [{ "name": "pwd", "value": "[hidden]" }, { "name": "city", "value": "Oslo" }],
        "[hidden]": { "note": "[hidden]", "password": null, "count": 3 },
    });
    assert_eq!(value, expected);
}
