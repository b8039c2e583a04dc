//! An empty installation for one test: on SQLite, or on the PostgreSQL server and bucket that the environment names.

use citewell_store::Location;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use tempfile::TempDir;

pub struct Place {
    pub location: Location,
    pub folder: TempDir,
}

impl Place {
    /// Changes the database behind the store's back.
    pub async fn run_sql(&self, statement: &'static str) {
        sqlx::any::install_default_drivers();
        let file = format!("sqlite://{}/citewell.db", self.location.data_dir.display());
        let url = self.location.database_url.as_ref().unwrap_or(&file);
        sqlx::query(statement).execute(&mut sqlx::AnyConnection::connect(url).await.unwrap()).await.unwrap();
    }

    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { location: Location { data_dir: folder.path().join("data"), database_url: None, blob_url: None }, folder }
    }

    pub async fn new() -> Self {
        let mut place = Self::sqlite();
        if let Ok(server) = std::env::var("CITEWELL_TEST_DATABASE_URL") {
            let name = format!("test_{}", uuid::Uuid::new_v4().simple());
            let mut connection = PgConnection::connect(&server).await.unwrap();
            connection.execute(sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))).await.unwrap();
            place.location.database_url = Some(url::Url::parse(&server).unwrap().join(&name).unwrap().into());
            place.location.blob_url = std::env::var("CITEWELL_TEST_BLOB_URL").ok();
        }
        place
    }
}
