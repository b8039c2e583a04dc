use std::fs::{self, File};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use citewell_store::Location;
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::{Child, Command};

use super::{Client, Place, Value, eventually};

/// The binary (`CITEWELL_BINARY` names another), set to one installation, and allowed to reach `127.0.0.1` alone.
pub fn command(location: &Location) -> Command {
    let mut command =
        Command::new(std::env::var("CITEWELL_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_citewell").into()));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("CITEWELL_")) {
        command.env_remove(name);
    }
    let urls = [("CITEWELL_DATABASE_URL", &location.database_url), ("CITEWELL_BLOB_URL", &location.blob_url)];
    command.envs(urls.into_iter().filter_map(|(name, url)| Some((name, url.as_ref()?))));
    command.env("CITEWELL_DATA_DIR", &location.data_dir).env("CITEWELL_ALLOW_ADDRESS", "127.0.0.1/32");
    command.stdin(Stdio::null()).kill_on_drop(true);
    command
}

/// What a command prints with `--json`.
pub async fn run_json(place: &Place, arguments: &[&str]) -> Value {
    let output = command(&place.location).args(arguments).arg("--json").output().await.unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// One `citewell serve`.
pub struct Node {
    process: Child,
    log: PathBuf,
    pub url: String,
}

impl Node {
    pub async fn start(location: &Location, options: &[String]) -> Self {
        Self::start_as(command(location), location, options).await
    }

    pub async fn start_as(mut command: Command, location: &Location, options: &[String]) -> Self {
        let log = location.data_dir.with_extension("log");
        let earlier = fs::read_to_string(&log).unwrap_or_default().len();
        let file = File::options().create(true).append(true).open(&log).unwrap();
        let mut process =
            command.args(["serve", "--listen", "127.0.0.1:0"]).args(options).stderr(file).spawn().unwrap();
        let url = eventually("the server to be ready", async || {
            let text = fs::read_to_string(&log).unwrap().split_off(earlier);
            assert!(process.try_wait().unwrap().is_none(), "the server exited: {text}");
            Some(text.split_once("ready on ")?.1.split_once(',')?.0.to_owned())
        });
        Self { url: url.await, process, log }
    }

    pub fn id(&self) -> u32 {
        self.process.id().unwrap()
    }

    /// Sends a signal, and returns whether the process then ended in good order.
    pub async fn stop(&mut self, signal: Signal) -> bool {
        kill_process(Pid::from_raw(self.id() as i32).unwrap(), signal).unwrap();
        self.process.wait().await.unwrap().success()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap_or_default()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}

/// An installation of its own, with one node. It can be used as the client of a key with all rights.
pub struct Server {
    pub node: Node,
    pub place: Place,
    client: Client,
    options: Vec<String>,
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Server {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(options: &[&str]) -> Self {
        Self::at(Place::new().await, options).await
    }

    pub async fn at(place: Place, options: &[&str]) -> Self {
        let options: Vec<_> = options.iter().map(ToString::to_string).collect();
        let node = Node::start(&place.location, &options).await;
        let mut server = Self { client: Client::new(&node.url, ""), node, place, options };
        server.client = server.key(&["--rpm", "10000000"]).await;
        server
    }

    pub async fn restart(&mut self, signal: Signal) -> bool {
        let was_orderly = self.node.stop(signal).await;
        self.node = Node::start(&self.place.location, &self.options).await;
        self.client = Client::new(&self.node.url, &self.client.key);
        was_orderly
    }

    pub async fn run(&self, arguments: &[&str]) -> Output {
        command(&self.place.location).args(arguments).output().await.unwrap()
    }

    pub async fn run_json(&self, arguments: &[&str]) -> Value {
        run_json(&self.place, arguments).await
    }

    /// The client of a new key, made with these options.
    pub async fn key(&self, options: &[&str]) -> Client {
        let created = self.run_json(&[&["keys", "create"], options].concat()).await;
        Client::new(&self.node.url, created["key"].as_str().unwrap())
    }

    pub fn data_dir(&self) -> &Path {
        &self.place.location.data_dir
    }

    /// Whether any file of the node, its log included, has these bytes.
    pub fn has_on_disk(&self, text: &str) -> bool {
        let files = walkdir::WalkDir::new(self.place.folder.path()).into_iter().flatten();
        files
            .filter_map(|entry| fs::read(entry.path()).ok())
            .any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }
}
