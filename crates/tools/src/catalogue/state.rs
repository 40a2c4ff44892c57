//! Tools that reach behind the page, each under a grant.

use cloche_protocol::commands::{
    Evaluate, GetCookies, GetStorage, SetCookies, SetStorage, StorageArea,
};
use serde_json::json;

use crate::arguments::{ignore, inputs};
use crate::{Form, Tool};

inputs! {
    EvalJs { expression: String, }
    GetItem {
        ..
        storage_type: StorageArea,
        key: String,
    }
    SetItem {
        key: String,
        value: String,
        ..
        storage_type: StorageArea,
    }
}

pub(super) fn tools() -> Vec<Tool> {
    let eval_js = Form::new(
        |asked: EvalJs| Ok(Evaluate { function: asked.expression, target: None }.into()),
        |_, done| done.json(json!({ "result": done.data("result") })),
    );
    let get_cookies = Form::new(
        |asked: GetCookies| Ok(asked.into()),
        |_, done| done.json(json!({ "cookies": done.data("cookies") })),
    );
    let set_cookies = Form::new(
        |asked: SetCookies| Ok(asked.into()),
        |asked, done| {
            let count = asked.get("cookies").and_then(|all| all.as_array()).map(Vec::len);
            done.json(json!({ "set": count }))
        },
    );
    let get_item = Form::new(
        |GetItem { storage_type, key }| {
            Ok(GetStorage { area: storage_type.unwrap_or_default(), key }.into())
        },
        |asked, done| match asked.get("key").and_then(|key| key.as_str()) {
            Some(key) => done.json(json!({ "key": key, "value": done.data("items")[key] })),
            None => done.json(json!({ "storage": done.data("items") })),
        },
    );
    let set_item = Form::new(
        |SetItem { key, value, storage_type }| {
            Ok(SetStorage { key, value: Some(value), area: storage_type.unwrap_or_default() }
                .into())
        },
        |asked, done| done.json(json!({ "key": asked.get("key"), "set": true })),
    );
    vec![
        Tool::page::<Evaluate>("browser_evaluate", "Run JavaScript in the page.")
            .adapting(|arguments| ignore(arguments, &["filename"]))
            .form(eval_js.alias("browser.eval_js")),
        Tool::page::<GetCookies>("browser_get_cookies", "Read cookies.")
            .full()
            .form(get_cookies.alias("browser.get_cookies")),
        Tool::page::<SetCookies>("browser_set_cookies", "Set cookies, by default for this page.")
            .full()
            .form(set_cookies.alias("browser.set_cookies")),
        Tool::page::<GetStorage>("browser_get_storage", "Read localStorage or sessionStorage.")
            .full()
            .form(get_item.alias("browser.get_local_storage")),
        Tool::page::<SetStorage>("browser_set_storage", "Write localStorage or sessionStorage.")
            .full()
            .form(set_item.alias("browser.set_local_storage")),
    ]
}
