version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - modernize
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - usetesting
  settings:
    gocognit:
      min-complexity: 30
    errcheck:
      # Closing what was only read cannot lose anything. Writers check their Close.
      exclude-functions:
        - (io.Closer).Close
        - (*os.File).Close
        - (*database/sql.Rows).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    # The import levels of docs/architecture.md. Each rule keeps a level from the packages below it.
    depguard:
      rules:
        only-main-imports-the-command-line:
          files: ["**/internal/**", "!$test"]
          deny: [{pkg: rohrpost/internal/cli}]
        edges:
          files: ["**/internal/**", "!**/internal/{cli,api,web,courier,audit}/**", "!$test"]
          deny: [{pkg: rohrpost/internal/api}, {pkg: rohrpost/internal/web}, {pkg: rohrpost/internal/courier}, {pkg: rohrpost/internal/audit}]
        core:
          files: ["**/internal/**", "!**/internal/{cli,api,web,courier,audit}/**", "!**/internal/**/*test/**", "!$test"]
          deny: [{pkg: rohrpost/internal/engine}, {pkg: rohrpost/internal/auth}, {pkg: rohrpost/internal/backup}, {pkg: rohrpost/internal/builtin}]
        plan-and-store:
          files: ["**/internal/**", "!**/internal/{cli,api,web,courier,audit,engine,auth,backup}/**", "!**/internal/**/*test/**", "!$test"]
          deny: [{pkg: rohrpost/internal/config}, {pkg: rohrpost/internal/store}]
        components:
          files: ["**/internal/**", "!**/internal/{cli,courier,builtin}/**", "!$test"]
          deny:
            - {pkg: rohrpost/internal/source/}
            - {pkg: rohrpost/internal/reader/}
            - {pkg: rohrpost/internal/unpack/}
            - {pkg: rohrpost/internal/step/}
            - {pkg: rohrpost/internal/convert/}
            - {pkg: rohrpost/internal/export/}
        vocabulary:
          files: ["**/internal/doc/**", "!$test"]
          list-mode: lax
          allow: [rohrpost/internal/spec, rohrpost/internal/i18n]
          deny: [{pkg: rohrpost/internal}]
        foundation:
          files: ["**/internal/{spec,fault,i18n,durable,media,pause,parallel}/**", "!$test"]
          deny: [{pkg: rohrpost/internal}]
        river:
          files: ["$all", "!**/internal/store/**"]
          deny: [{pkg: github.com/riverqueue, desc: only the store knows the queue}]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [rohrpost]
