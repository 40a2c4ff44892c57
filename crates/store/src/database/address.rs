//! Where PostgreSQL is. No error and no display repeats anything that may be the password.

use std::fmt;
use std::str::FromStr;

use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;
use url::Url;

use crate::error::{Error, Result};

/// sqlx would log any other, with its value, and go on without it.
const PARAMETERS: [&str; 11] = [
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "host",
    "port",
    "dbname",
    "user",
    "password",
    "application_name",
    "options",
];

#[derive(Clone)]
pub struct DatabaseUrl(pub(super) PgConnectOptions);

impl FromStr for DatabaseUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let url = Url::parse(encoding_rs::UTF_8.decode(text.as_bytes()).0.trim()).ok();
        // An @ past the host means that a character of the password cut the address short.
        let is_whole =
            |url: &Url| url.fragment().is_none() && !url[url::Position::BeforePath..].contains('@');
        let url = url.filter(|url| ["postgres", "postgresql"].contains(&url.scheme()));
        let url = url.filter(|url| url.has_authority() && is_whole(url)).ok_or_else(|| {
            Error::Setting(
                "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any \
                 / ? # or @ in its parts"
                    .into(),
            )
        })?;
        if !url.query_pairs().all(|(name, _)| PARAMETERS.contains(&&*name)) {
            let known = PARAMETERS.join(", ");
            return Err(Error::Setting(format!("it has a parameter that is none of {known}")));
        }
        let options = PgConnectOptions::from_url(&url).map_err(|_| {
            Error::Setting("its sslmode, its port or its percent-encoding is not valid".into())
        })?;
        let name = options.get_application_name().unwrap_or("cloche").to_owned();
        // PgBouncer refuses a connection that sets extra_float_digits, and no column is a float.
        let options = options.application_name(&name).extra_float_digits(None);
        Ok(Self(options.disable_statement_logging()))
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let database = self.0.get_database().unwrap_or_default();
        write!(f, "PostgreSQL at {}:{}/{database}", self.0.get_host(), self.0.get_port())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn said(text: &str) -> String {
        text.parse::<DatabaseUrl>().map_or_else(|it| it.to_string(), |it| it.to_string())
    }

    #[test]
    fn a_url_reads_as_people_save_it_and_a_wrong_one_is_explained() {
        let saved = "\u{feff}POSTGRESQL://me:p%2Fw@db.test:6432/cloche?sslmode=verify-full\r\n";
        assert_eq!(said(saved), "PostgreSQL at db.test:6432/cloche");
        assert!(said("mysql://db.test/cloche").starts_with("write it as"));
        assert!(said("postgres:cloche").starts_with("write it as"));
        assert!(said("postgres://db.test/cloche?ssl_mode=require").contains("none of sslmode"));
        assert!(said("postgres://db.test/cloche?sslmode=yes").contains("its sslmode"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_part_of_a_password_is_repeated(password in "(SECRET|77|[/?#@:%&= ]){1,6}") {
            let said = said(&format!("postgres://me:{password}@db.test/cloche"));
            prop_assert!(!said.contains("SECRET") && !said.contains("77"), "{said}");
        }
    }
}
