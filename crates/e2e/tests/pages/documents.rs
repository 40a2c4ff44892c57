//! Downloads as text: other encodings, workbooks and Word documents.

use serde_json::json;

use crate::page::{EVERY_GRANT, Page, SHELL, holds};

/// `Käse;5 €` in windows-1252.
const WESTERN: &str = "4be473653b352080";

on_both_browsers! {
    async fn a_text_file_is_read_by_what_it_declares_and_never_by_a_guess(page) {
        let read = async |name: &str| page.ok("read", json!({ "file": name })).await;
        let declared = format!("/bytes?hex={WESTERN}&type=text/csv%3Bcharset=windows-1252&name=");
        page.go(&format!("{declared}opened.csv")).await;
        page.click(&page.show(&format!("<a download href='{declared}linked.csv'>Get</a>")).await, "Get").await;
        page.go("/bytes?hex=fffe4b00e400730065003b0035002000ac20&type=text/csv&name=marked.csv").await;
        for name in ["opened.csv", "linked.csv", "marked.csv"] {
            holds(&read(name).await, &["Käse;5 €"]);
        }
        page.go(&format!("/bytes?hex={WESTERN}&type=text/csv&name=bare.csv")).await;
        holds(&page.fails("read", json!({ "file": "bare.csv" }), "not_actionable").await, &["not UTF-8", "encoding"]);
        holds(&page.ok("read", json!({ "file": "bare.csv", "encoding": "windows-1252" })).await, &["Käse;5 €"]);
        page.fails("read", json!({ "file": "bare.csv", "encoding": "utf-16le" }), "not_actionable").await;
    }
}

#[tokio::test]
async fn a_workbook_and_a_word_document_are_read_within_limits() {
    let page = Page::open(SHELL, EVERY_GRANT).await;
    for name in ["orders.xlsx", "offer.docx", "bomb.docx"] {
        page.go(&format!("/files/{name}")).await;
    }
    let sheets = "## Orders\n\n| Item | Price | Due | Paid |\n| --- | --- | --- | --- |\n| Käse \\| Brot | 0.3 | 2026-03-01 | true |\n\
        | Tea | 5 | 2026-03-02 09:30:00 |  |\n\n## Notes (hidden)";
    holds(&page.ok("read", json!({ "file": "orders.xlsx" })).await, &[sheets]);
    let offer = "# Offer\n\nPrice: ~~45~~ 59 & up\n\n- First\n\n| Item | Count |\n| --- | --- |\n| Tea | 3 |";
    holds(&page.ok("read", json!({ "file": "offer.docx" })).await, &[offer]);
    holds(
        &page.fails("read", json!({ "file": "bomb.docx" }), "not_actionable").await,
        &["200 MiB"],
    );
}
