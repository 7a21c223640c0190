# Nothing connects to these hosts, and every password is made up.
area: urls
op: url.read
cases:
  - id: files
    description: A path is a file's, even with a colon or an at sign in it.
    rules: [URL-1]
    examples:
      - {input: {target: 'runs.db'}, expect: null}
      - {input: {target: ':memory:'}, expect: null}
      - {input: {target: 'postgres/runs.db'}, expect: null}
      - {input: {target: 'ada@example.db'}, expect: null}
      - {input: {target: './a:b@c'}, expect: null}
      - {input: {target: '/backups/12:00/ada@example.db'}, expect: null}
      - {input: {target: 'C:\Users\ada@example\runs.db'}, expect: null}

  - id: mistyped
    description: What was meant for a server is not a file's name, and its password is not repeated.
    rules: [URL-1, URL-2]
    examples:
      - input:  {target: 'postgresql//app:hunter2@db/runs', look_for: [hunter2]}
        expect: &refused {refused: invalid_target, quoted: []}
      - {input: {target: 'app:hunter2@db', look_for: [hunter2]}, expect: *refused}
      - {input: {target: '//app:hunter2@db/runs', look_for: [hunter2]}, expect: *refused}
      - {input: {target: 'postgres/app:hunter2@db/runs', look_for: [hunter2]}, expect: *refused}
      - {input: {target: 'db/runs?password=hunter2', look_for: [hunter2]}, expect: *refused}
      - {input: {target: 'host=db password=hunter2', look_for: [hunter2]}, expect: *refused}
      - {input: {target: 'mysql://app:hunter2@db/runs', look_for: [hunter2]}, expect: *refused}
      - {input: {target: 'postgresql://app:hunter2/runs', look_for: [hunter2]}, expect: *refused}
      - {input: {target: 'postgresql://app:x@hunter2@db', look_for: [hunter2]}, expect: *refused}
      - {input: {target: 'postgresql://db?password=x&hunter2', look_for: [hunter2]}, expect: *refused}
      - {input: {target: 'postgresql//db/runs'}, expect: *refused}
      - {input: {target: 'app@db:5432/runs'}, expect: *refused}
      - {input: {target: ''}, expect: *refused}

  - id: parts
    description: The parts of a URL become libpq's settings.
    rules: [URL-3]
    examples:
      - input:  {target: 'postgresql://app:p%40ss+%C3%A9:%zz@db:6432/my%20runs'}
        expect: {user: app, password: 'p@ss+é:%zz', host: db, port: '6432', dbname: my runs}
      - input:  {target: "postgres://db/runs?&sslmode=\n"}
        expect: {host: db, dbname: runs}
      - input:  {target: 'postgresql://'}
        expect: {}
      - input:  {target: 'postgresql://a:1,[::1],c:3'}
        expect: {host: 'a,::1,c', port: '1,,3'}
      - input:  {target: 'postgresql://%2Frun%2Fpostgresql/runs'}
        expect: {host: /run/postgresql, dbname: runs}
      - {input: {target: 'postgresql://[::1/runs'}, expect: *refused}
      - {input: {target: 'postgresql://db/%ff'}, expect: *refused}
      - {input: {target: 'postgresql://db/a%00b'}, expect: *refused}

  - id: options-come-last
    description: An option replaces a part of the URL, or an earlier option.
    rules: [URL-3]
    examples:
      - input:  {target: 'postgresql://db/a?dbname=b'}
        expect: {host: db, dbname: b}
      - input:  {target: 'postgresql://app@db:1?host=a,b&user=x&user=y'}
        expect: {host: 'a,b', port: '1', user: 'y'}
      - input:  {target: 'postgresql://?host=a,b&port=1,2'}
        expect: {host: 'a,b', port: '1,2'}
      - {input: {target: 'postgresql://?host=a,b&port=1,2,3'}, expect: *refused}

  - id: as-hosts-hand-them-out
    description: Options for other clients' pools are dropped.
    rules: [URL-4]
    examples:
      - input:  {target: 'postgres://db/runs?sslmode=require&supa=base-pooler.x'}
        expect: {host: db, dbname: runs, sslmode: require}
      - input:  {target: 'postgres://db?pgbouncer=true&connection_limit=1&pool_timeout=0&schema=public'}
        expect: {host: db}
      - input:  {target: 'postgres://db?sslmode=require&channel_binding=require&options=endpoint%3Dep-1'}
        expect: {host: db, sslmode: require, channel_binding: require, options: endpoint=ep-1}

  - id: unknown-options
    description: An unknown option or value may be about security, so it is refused by name.
    rules: [URL-4]
    examples:
      - input:  {target: 'postgresql://db?sslmod=require', look_for: [sslmod]}
        expect: {refused: invalid_target, quoted: [sslmod]}
      - input:  {target: 'postgresql://db?constructor=1', look_for: [constructor]}
        expect: {refused: invalid_target, quoted: [constructor]}
      - input:  {target: 'postgresql://db?sslmode=verify_full', look_for: [sslmode]}
        expect: &names-sslmode {refused: invalid_target, quoted: [sslmode]}
      - {input: {target: 'postgresql://db?sslmode', look_for: [sslmode]}, expect: *names-sslmode}
      - {input: {target: 'postgresql://db?channel_binding=yes'}, expect: *refused}
      - {input: {target: 'postgresql://db?require_auth=md5,!password'}, expect: *refused}
      - {input: {target: 'postgresql://db?query_timeout=soon'}, expect: *refused}

  - id: environment
    description: A variable supplies what the URL leaves out, and is checked in the same way.
    rules: [URL-5]
    examples:
      - input:
          target: 'postgresql://db?sslmode=verify-ca'
          environment: {PGHOST: other, PGDATABASE: runs, PGSSLMODE: disable, PGSSLROOTCERT: ca.crt, PGUSER: ''}
        expect: {host: db, dbname: runs, sslmode: verify-ca, sslrootcert: ca.crt}
      - input:  {target: 'postgresql://', environment: {PGCHANNELBINDING: require, PGREQUIREAUTH: '!none'}}
        expect: {channel_binding: require, require_auth: '!none'}
      - input:  {target: 'postgresql://db', environment: {PGSERVICE: runs, PGSSLMODE: disable}}
        expect: {host: db, service: runs}
      - input:  {target: 'postgresql://', environment: {PGSSLMODE: strict}, look_for: [sslmode]}
        expect: *names-sslmode

  - id: other-ways-to-ask-for-tls
    description: Each of them comes down to an sslmode.
    rules: [URL-6]
    examples:
      - {input: {target: 'postgresql://?ssl=true'}, expect: {sslmode: require}}
      - {input: {target: 'postgresql://?ssl=0'}, expect: {sslmode: disable}}
      - {input: {target: 'postgresql://?ssl=no-verify'}, expect: {sslmode: no-verify}}
      - {input: {target: 'postgresql://?sslmode=verify-full&ssl=true'}, expect: {sslmode: verify-full}}
      - {input: {target: 'postgresql://?ssl=1', environment: {PGSSLMODE: disable}}, expect: {sslmode: require}}
      - {input: {target: 'postgresql://?requiressl=1'}, expect: {sslmode: require}}
      - {input: {target: 'postgresql://', environment: {PGREQUIRESSL: '1'}}, expect: {sslmode: require}}
      - input:  {target: 'postgresql://?sslnegotiation=direct'}
        expect: {sslmode: require, sslnegotiation: direct}
      - input:  {target: 'postgresql://?ssl=true&sslrootcert=system'}
        expect: {sslmode: verify-full, sslrootcert: system}

  - id: contradictions
    description: The weaker of two settings never wins in silence.
    rules: [URL-6]
    examples:
      - {input: {target: 'postgresql://?sslmode=verify-full&ssl=0'}, expect: *refused}
      - {input: {target: 'postgresql://?ssl=false', environment: {PGSSLMODE: require}}, expect: *refused}
      - {input: {target: 'postgresql://?ssl=true&sslmode=prefer'}, expect: *refused}
      - {input: {target: 'postgresql://?sslmode=require&sslrootcert=system'}, expect: *refused}
      - {input: {target: 'postgresql://?sslmode=prefer&sslnegotiation=direct'}, expect: *refused}

  - id: settings-for-the-server
    description: A schema and the server's timeouts are added to the switches in `options`.
    rules: [URL-7]
    examples:
      - input:  {target: 'postgresql://?schema=app'}
        expect: {options: '-csearch_path="app"'}
      - input:  {target: 'postgresql://?schema=My%20%22app%22&lock_timeout=5&options=-c+jit%3Doff'}
        expect: {options: '-c jit=off -clock_timeout=5 -csearch_path="My\ ""app"""'}
