//! The built-in signs of each kind. They are English; `approvals.rules` adds others.

use percent_encoding::percent_decode_str;
use url::Url;

use super::body::Body;
use super::{Evidence, Finding, has_phrase, words};
use crate::Kind;

struct Signs {
    kind: Kind,
    /// In a control's label, an address, or the operation that a body names.
    actions: &'static str,
    /// In the name of a field that holds something.
    fields: &'static str,
}

const SIGNS: [Signs; 5] = [
    Signs {
        kind: Kind::Payment,
        actions: "pay,payment,payments,checkout,check out,purchase,purchases,buy,charge,charges,\
                billing,donate,donation,transfer,transfers,payout,payouts,withdraw,refund,refunds,\
                place order,place your order,confirm order,submit order,create order,order now,\
                send money,subscription,subscriptions",
        fields: "card number,cardnumber,credit card,cc number,cc csc,cc exp,cvv,cvc,iban,\
                 routing number,payment method,payment token,payee,beneficiary,amount",
    },
    Signs {
        kind: Kind::Destructive,
        actions: "delete,remove,destroy,erase,wipe,purge,trash,terminate,revoke,deactivate,\
                uninstall,cancel,close account",
        fields: "delete,destroy",
    },
    Signs {
        kind: Kind::AccountChange,
        actions: "change password,update password,reset password,password change,password reset,\
                change email,update email,account settings,account update,update account,\
                update profile,edit profile,save profile,settings,permissions,api key,api keys,\
                ssh key,ssh keys,sign up,signup,register,create account,invite,disable 2fa,\
                authorize",
        fields: "new password,old password,confirm password,password confirmation,\
                 password confirm,new email,recovery email,recovery phone",
    },
    Signs { kind: Kind::Upload, actions: "upload,uploads,attach,attachments", fields: "" },
    Signs {
        kind: Kind::Post,
        actions: "post,posts,publish,send,reply,comment,comments,message,messages,tweet,retweet,\
                repost,share,dm,review,reviews",
        fields: "message,comment,tweet,reply,subject,recipient,recipients",
    },
];

pub const TELEMETRY: [&str; 13] = [
    "analytics",
    "telemetry",
    "beacon",
    "collect",
    "metrics",
    "track",
    "tracking",
    "rum",
    "pixel",
    "sentry",
    "heartbeat",
    "csp report",
    "web vitals",
];

/// The path and the query, decoded.
pub fn address(url: &Url) -> String {
    let written = format!("{} {}", url.path(), url.query().unwrap_or_default());
    percent_decode_str(&written).decode_utf8_lossy().into_owned()
}

pub fn find(evidence: &Evidence, body: &Body) -> Vec<Finding> {
    let Evidence { method, url, source, .. } = *evidence;
    let facts = [
        (body.has_card, Kind::Payment, "a card number in its body"),
        (method == "DELETE", Kind::Destructive, "its method"),
        (body.has_file, Kind::Upload, "a file in its body"),
        (source.has_file, Kind::Upload, "the page was given a file"),
        (source.has_message, Kind::Post, "a written text in the form"),
    ];
    let facts = facts.into_iter().filter(|(holds, ..)| *holds);
    let mut found: Vec<_> =
        facts.map(|(_, kind, sign)| Finding { kind, sign: sign.to_owned() }).collect();
    // A query's values are often other addresses, such as where to go after a login.
    let query = Body::read("", url.query().unwrap_or_default().as_bytes());
    let path = [percent_decode_str(url.path()).decode_utf8_lossy().into_owned()];
    let places: [(&str, &[String], bool); 6] = [
        ("its address", &path, true),
        ("its address", &query.verbs, true),
        ("its body", &body.verbs, true),
        ("its body", &body.names, false),
        ("the form", &source.fields, false),
        ("the control", std::slice::from_ref(&source.control), true),
    ];
    for (place, texts, names_action) in places {
        // An RPC field such as method=POST names no action.
        let texts: Vec<_> = texts.iter().filter(|it| *it != "POST").map(|it| words(it)).collect();
        for signs in &SIGNS {
            let mut phrases = if names_action { signs.actions } else { signs.fields }.split(',');
            let seen = phrases.find(|phrase| texts.iter().any(|text| has_phrase(text, phrase)));
            let sign = seen.map(|phrase| format!("\"{phrase}\" in {place}"));
            found.extend(sign.map(|sign| Finding { kind: signs.kind, sign }));
        }
    }
    found
}
