//! The same connection strings and environments, through `psql` and through us.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Command;

use serde_json::json;

use super::{Server, tools};
use crate::check::{declare, source};
use crate::sandbox::{BINARY, Dir, Run};

/// Each line has the string, the environment, and the outcome: the session's server, user and
/// transport, or after `!` our words for a refusal. `<a>` and `<b>` are the ports of two servers,
/// `<dead>` is a port with none, and `<dir>` is the first server's folder.
const AS_PSQL: &str = r"
postgresql://postgres@127.0.0.1:<a>/postgres | | a postgres tls
postgres://postgres@localhost:<a> | | a postgres tls
postgresql://post%67res@127.0.0.1:<a>/post%67res?sslmode=disable& | | a postgres plain
postgresql://postgres@127.0.0.1/postgres?port=<a> | | a postgres tls
postgresql://postgres@127.0.0.1:<b>/postgres?host=<dir>&port=<a> | | a postgres socket
postgresql://postgres@:<a>/postgres?host=<dir>&sslmode=verify-full | | a postgres socket
postgresql:///postgres?host=127.0.0.1&port=<b>&user=postgres&ssl=true | | b postgres tls
postgresql://127.0.0.1:<a>/postgres?user=ann@127.0.0.1&password=s3cret | | a ann@127.0.0.1 tls
postgresql://127.0.0.1:<a>/postgres?user=ann@127.0.0.1:<b>&password=s3cret | | !refused the login
postgresql://reader:s3cret%2F%40%3A?x@127.0.0.1:<a>/postgres | | a reader tls
postgresql://postgres@127.0.0.1:<a>/absent?dbname=postgres | | a postgres tls
postgresql://postgres@127.0.0.1:<a>/absent | | !does not exist
postgresql://postgres@127.0.0.1:<a>?sslmod=require | | !did you mean sslmode
postgresql://postgres@127.0.0.1:<a>?sslmode=verify_full | | !sslmode (or PGSSLMODE) has a wrong value
postgresql://postgres:s3cret%@127.0.0.1:<a> | | !%25
host = 127.0.0.1 port='<a>' user=reader dbname=postgres password='s3cret/@:?x' | | a reader tls
host=127.0.0.1 port=<b> port=<a> user=postgres keepalives=0 | | a postgres tls
host=127.0.0.1 port=<a> user=postgres password=a s3cret=b | | !does not know
host=127.0.0.1 port=<a> user=postgres options='-c role=reader' | | a reader tls
hostaddr=127.0.0.1 port=<a> user=postgres | | a postgres tls
host=127.0.0.1 port=<a> user=postgres requiressl=0 | PGSSLMODE=disable | a postgres tls
postgres | PGHOST=127.0.0.1 PGPORT=<b> PGUSER=postgres | b postgres tls
postgresql:// | PGHOST=<dir> PGPORT=<a> PGUSER=reader PGDATABASE=postgres | a reader socket
host=127.0.0.1 port=<a> user=postgres | PGHOST=<dir> PGPORT=<b> PGUSER=reader | a postgres tls
host=<dir> port=<a> user=postgres | PGHOSTADDR=127.0.0.1 PGSSLMODE=disable | a postgres plain
<reader> | PGPASSWORD=s3cret/@:?x | a reader tls
<reader> | PGPASSWORD=s3cret-wrong | !refused the login
<reader> | | !asks for a password
<reader> | HOME=home | a reader tls
<reader> | HOME=home PGPASSWORD=s3cret-wrong | !refused the login
<reader> | PGPASSFILE=home/.pgpass | a reader tls
<reader> passfile=open.pgpass | | !chmod 600
<reader> port=<b> | HOME=home | !refused the login
<reader> user=in_clear sslmode=disable | PGPASSWORD=s3cret | a in_clear plain
<reader> channel_binding=require | HOME=home | a reader tls
<reader> user=in_clear | PGPASSWORD=s3cret PGCHANNELBINDING=require | !channel binding
service=shop | HOME=home PGPORT=<a> | b postgres plain
service=shop port=<a> | PGSERVICEFILE=home/.pg_service.conf | a postgres plain
postgresql:// | PGSERVICE=system PGSYSCONFDIR=. HOME=home | a reader tls
<admin> service=absent | HOME=home PGSYSCONFDIR=. | !no service file defines
<admin> service=broken | HOME=home | !line 10 of the service file
postgresql://postgres@127.0.0.1:<dead>,127.0.0.1:<b>,127.0.0.1:<a> | | b postgres tls
host=<dir>/absent,<dir> port=<a> user=postgres | | a postgres socket
<admin> host=127.0.0.1,127.0.0.1 port=<b>,<a> target_session_attrs=read-write | | a postgres tls
<admin> host=127.0.0.1,127.0.0.1 port=<a>,<b> | PGTARGETSESSIONATTRS=read-only | b postgres tls
<admin> target_session_attrs=prefer-standby | | a postgres tls
<admin> target_session_attrs=standby | | !no server meets
<reader> host=127.0.0.1,127.0.0.1 port=<b>,<a> | HOME=home | !refused the login
<admin> port=<a>,<b> | | !differ in length
<admin> port=<dead> | | !connection was refused
<admin> sslmode=allow | | a postgres plain
<reader> sslmode=allow | HOME=home | a reader tls
<reader> sslmode=disable | HOME=home | !refused the login
<admin> user=no_tls dbname=postgres | | a no_tls plain
<admin> user=no_tls dbname=postgres | PGSSLMODE=require | !refused the login
<admin> user=no_tls dbname=postgres | PGREQUIRESSL=1 | !refused the login
<admin> sslmode=require ssl_max_protocol_version=TLSv1.2 | | a postgres tls
<admin> sslmode=prefer sslrootcert=other-ca.crt | | a postgres plain
<admin> sslmode=require sslrootcert=other-ca.crt | | !not trusted
<admin> sslmode=require sslrootcert=absent.crt | | a postgres tls
<admin> sslmode=verify-ca sslrootcert=ca.crt | | a postgres tls
<admin> sslmode=verify-ca | | !issuers does not exist
<admin> sslmode=verify-full sslrootcert=ca.crt | | !not trusted
<admin> host=localhost sslmode=verify-full sslrootcert=ca.crt | | a postgres tls
<admin> host=localhost | PGSSLMODE=verify-full PGSSLROOTCERT=other-ca.crt | !not trusted
<admin> host=localhost sslmode=verify-full | HOME=certified | a postgres tls
<admin> host=localhost sslmode=verify-full sslrootcert=system | | !not trusted
<admin> host=db.example hostaddr=127.0.0.1 sslmode=prefer | | a postgres tls
<reader> user=by_certificate sslcert=client.crt sslkey=client.key | | a by_certificate tls
<reader> user=by_certificate | HOME=certified | a by_certificate tls
<reader> user=by_certificate sslcert=client.crt sslkey=open.key | | !chmod 600
<admin> gssencmode=require | | !gssencmode (or PGGSSENCMODE) is not supported";

/// `psql` connects with each of these.
const STRICTER: &str = r"
<admin> host=db.example hostaddr=127.0.0.1 | | !sslmode=require
<reader> host=db.example hostaddr=127.0.0.1 user=in_clear | PGPASSWORD=s3cret | !needs verify-full
<admin> host=db.example hostaddr=127.0.0.1 sslrootcert=ca.crt | | !not trusted
<admin> sslcrl=absent.crl | | !sslcrl (or PGSSLCRL) is not supported
<admin> | PGREQUIREPEER=postgres | !requirepeer (or PGREQUIREPEER) is not supported";

struct Bench {
    servers: [Server; 2],
    dir: Dir,
    dead: u16,
}

impl Bench {
    fn new() -> Self {
        let servers = [Server::start(), Server::start()];
        for (server, name) in servers.iter().zip(["a", "b"]) {
            server.sql(&format!(
                r#"CREATE USER reader PASSWORD 's3cret/@:?x'; CREATE USER in_clear PASSWORD 's3cret';
                CREATE USER "ann@127.0.0.1" PASSWORD 's3cret'; CREATE USER by_certificate;
                CREATE USER no_tls; GRANT pg_read_all_stats TO reader;
                CREATE VIEW who AS SELECT 1 AS id, concat_ws(' ', '{name}', current_user,
                  CASE WHEN ssl THEN 'tls' WHEN inet_server_port() IS NULL THEN 'socket' ELSE 'plain' END)
                  AS session FROM pg_stat_ssl WHERE pid = pg_backend_pid();
                GRANT SELECT ON who TO PUBLIC"#
            ));
        }
        servers[1].sql("ALTER DATABASE postgres SET default_transaction_read_only = on");
        let dead = TcpListener::bind("127.0.0.1:0").unwrap().local_addr();
        let (dir, dead) = (Dir::ledger(), dead.unwrap().port());
        let bench = Self { servers, dir, dead };
        bench.shell(
            r"cp <dir>/*.crt <dir>/*.key .; mkdir -p home certified/.postgresql
            printf '%s\n' '#*:*:*:*:s3cret-no' 'other:*:*:*:s3cret-no' \
              '127.0.0.1:<a>:*:reader:s3cret/@\:?x:rest' '*:*:*:*:s3cret-wrong' >home/.pgpass
            printf '%s\n' '# shops' '[shop]' host=127.0.0.1 '  port=<b> ' port=1 user=postgres \
              sslmode=disable '' '[broken]' 'password s3cret' >home/.pg_service.conf
            printf '%s\n' '[system]' host=127.0.0.1 port=<a> user=reader dbname=postgres \
              'password=s3cret/@:?x' >pg_service.conf
            cp ca.crt certified/.postgresql/root.crt
            cp client.crt certified/.postgresql/postgresql.crt
            cp client.key certified/.postgresql/postgresql.key
            cp home/.pgpass open.pgpass; cp client.key open.key
            chmod 600 home/.pgpass; chmod 644 open.*",
        );
        let session = source("db", "postgres", json!({"url": "${URL}", "table": "who"}));
        let expected = source("csv", "csv", json!({"path": "who.csv"}));
        declare(&bench.dir, json!({}), &[session, expected]);
        bench
    }

    fn filled(&self, text: &str) -> String {
        text.replace("<admin>", "host=127.0.0.1 port=<a> user=postgres")
            .replace(
                "<reader>",
                "host=127.0.0.1 port=<a> user=reader dbname=postgres",
            )
            .replace("<a>", &self.servers[0].port.to_string())
            .replace("<b>", &self.servers[1].port.to_string())
            .replace("<dead>", &self.dead.to_string())
            .replace("<dir>", self.servers[0].dir.path.to_str().unwrap())
    }

    fn shell(&self, script: &str) {
        Run::of(self.dir.command("sh").args(["-ec", &self.filled(script)])).ok();
    }

    /// Holds us to the line's outcome, and `psql` too unless we are `stricter`.
    fn run(&self, line: &str, stricter: bool) {
        println!("{line}");
        let line = self.filled(line);
        let [url, environment, outcome] = Vec::from_iter(line.split('|').map(str::trim))[..] else {
            panic!("{line}");
        };
        let run = |command: &mut Command| {
            let variables = environment.split(' ').filter_map(|it| it.split_once('='));
            Run::of(command.envs(variables).env("URL", url))
        };
        let mut psql = self.dir.command(tools().join("postgres/bin/psql"));
        let theirs = run(psql.args(["-Xw", "--csv", "-c", "TABLE who", "-d", url]));
        let expected = format!("id,session\n1,{outcome}\n");
        self.dir.write("who.csv", &expected);
        let ours = run(self.dir.command(BINARY).arg("check")).never_says("s3cret");
        if let Some(words) = outcome.strip_prefix('!') {
            theirs.exits(if stricter { 0 } else { 2 });
            ours.exits(3).says(words);
        } else {
            assert_eq!(theirs.ok().stdout, expected);
            ours.ok();
        }
    }
}

#[test]
#[ignore = "interop: needs PostgreSQL"]
fn a_connection_reaches_what_psql_reaches_and_no_password_is_told() {
    let bench = Bench::new();
    for (table, stricter) in [(AS_PSQL, false), (STRICTER, true)] {
        table
            .trim()
            .lines()
            .for_each(|line| bench.run(line, stricter));
    }
    let ledger = bench.dir.meta(&["export"]).ok();
    ledger.never_says("s3cret").never_says("reader");
}

/// `sign NAME CN ISSUER [EXTENSIONS] [DAYS]`. With no extensions, OpenSSL 3.0 writes version 1.
const SIGN: &str = r#"
    new() { name=$1 cn=$2; shift 2
      openssl req -new -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
        -keyout $name.key -subj "/CN=$cn" "$@"; }
    own() { new $1 $2 -x509 -days 2 -out $1.crt; }
    sign() { new $1 "$2" -out $1.csr; printf "${4:-}" >ext
      openssl x509 -req -in $1.csr -days ${5:-2} -CA $3.crt -CAkey $3.key ${4:+-extfile ext} -out $1.crt
      cat $3.crt >>$1.crt; }
    ca=basicConstraints=critical,CA:TRUE
    own root root
"#;

#[test]
#[ignore = "interop: needs PostgreSQL"]
fn a_certificate_is_trusted_when_psql_trusts_it() {
    let bench = Bench::new();
    // How s.crt is made, and whether verify-ca and verify-full accept it for db.shop.example.
    for (recipe, accepted) in [
        ("own s $h; cp s.crt root.crt", [true, true]),
        (
            "openssl req -x509 -nodes -keyout s.key -out s.crt -subj /CN=$h; cp s.crt root.crt",
            [true, true],
        ),
        ("own s $h; own root $h", [false, false]),
        ("sign s $h root", [true, true]),
        ("sign s $h root; own root root", [false, false]),
        ("sign s $h root '' -1", [false, false]),
        ("sign s other root", [true, false]),
        ("sign s '*.shop.example' root", [true, true]),
        ("sign s '*.example' root", [true, false]),
        ("sign s $h root $ca", [true, true]),
        ("sign s $h root subjectAltName=DNS:other", [true, false]),
        ("sign s $h root subjectAltName=IP:127.0.0.1", [true, true]),
        ("sign s $h root extendedKeyUsage=clientAuth", [false, false]),
        (
            "sign s $h root 1.3.6.1.4.1.32473.1=critical,ASN1:NULL",
            [false, false],
        ),
        ("sign i i root $ca; sign s $h i", [true, true]),
        ("sign i i root $ca -1; sign s $h i", [false, false]),
        ("sign i i root; sign s $h i", [false, false]),
        (
            "sign i i root basicConstraints=CA:FALSE; sign s $h i",
            [false, false],
        ),
        (
            "sign i i root $ca,pathlen:0; sign j j i $ca; sign s $h j",
            [false, false],
        ),
        (
            r"sign i i root $ca'\nnameConstraints=permitted;DNS:other.example'; sign s $h i subjectAltName=DNS:$h",
            [false, false],
        ),
        (
            r"sign i i root $ca'\nkeyUsage=digitalSignature'; sign s $h i subjectAltName=DNS:$h",
            [false, false],
        ),
        (
            r"sign i i root $ca'\nnameConstraints=permitted;DNS:shop.example'; sign s $h i subjectAltName=DNS:$h",
            [true, true],
        ),
        (
            "sign i i root $ca; sign s $h i subjectAltName=DNS:$h; openssl x509 -in i.crt -out root.crt",
            [false, false],
        ),
    ] {
        println!("{recipe}");
        bench.shell(&format!(
            "{SIGN} h=db.shop.example; {recipe}
            cat s.crt ><dir>/server.crt; cat s.key ><dir>/server.key"
        ));
        let server = &bench.servers[0];
        let before = server.sql("SELECT pg_conf_load_time()");
        server.sql("SELECT pg_reload_conf()");
        server.until(&format!("SELECT pg_conf_load_time() > '{}'", before.trim()));
        let outcome = |ok| if ok { "a postgres tls" } else { "!not trusted" };
        let url = "<admin> host=db.shop.example hostaddr=127.0.0.1 sslrootcert=root.crt";
        let [issuer, name] = accepted.map(outcome);
        bench.run(
            &format!("{url} sslmode=require | | a postgres tls").replace("root.crt", "absent"),
            false,
        );
        bench.run(
            &format!("{url} sslmode=verify-ca ssl_max_protocol_version=TLSv1.2 | | {issuer}"),
            false,
        );
        bench.run(&format!("{url} sslmode=verify-full | | {name}"), false);
        if accepted[1] {
            bench.run(&format!("{url} | | {name}"), false);
        }
    }
}

#[test]
fn by_default_a_remote_host_without_tls_is_told_nothing() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let server = std::thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        socket.read_exact(&mut [0; 8]).unwrap();
        socket.write_all(b"N").unwrap();
        socket.read(&mut [0; 100]).unwrap()
    });
    let url = format!("postgresql://me:s3cret@db.example:{port}/shop?hostaddr=127.0.0.1");
    super::alone(source("db", "postgres", json!({"url": url, "table": "t"})))
        .exits(3)
        .says("does not offer TLS")
        .says("sslmode=prefer")
        .never_says("s3cret");
    assert_eq!(server.join().unwrap(), 0);
}
