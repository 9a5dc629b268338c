name: rohrpost
arch: ${GOARCH}
version: ${VERSION}
version_schema: none
section: misc
maintainer: The Rohrpost authors
license: Apache-2.0
description: |-
  document capture server
  Takes scans, mails, e-invoices and data files from folders, mailboxes and a web
  service, reads them into typed fields, and delivers each to archive and ERP once.
depends: [adduser, ca-certificates, tesseract-ocr-deu, tesseract-ocr-eng]
suggests: [tesseract-ocr]
contents:
  - {src: "${STAGE}/rohrpost", dst: /usr/bin/rohrpost, expand: true}
  - {src: dist/common/rohrpost.yaml, dst: /etc/rohrpost/rohrpost.yaml, type: config|noreplace}
  - {src: packaging/rohrpost.env, dst: /etc/rohrpost/rohrpost.env, type: config|noreplace, file_info: {mode: 0600}}
  - {src: packaging/rohrpost.service, dst: /usr/lib/systemd/system/rohrpost.service}
  - {src: dist/common/completions/rohrpost.bash, dst: /usr/share/bash-completion/completions/rohrpost}
  - {src: dist/common/completions/rohrpost.zsh, dst: /usr/share/zsh/vendor-completions/_rohrpost}
  - {src: dist/common/completions/rohrpost.fish, dst: /usr/share/fish/vendor_completions.d/rohrpost.fish}
  - {src: dist/common/rohrpost.schema.json, dst: /usr/share/rohrpost/rohrpost.schema.json}
  - {src: "${STAGE}/NOTICES", dst: /usr/share/doc/rohrpost/copyright, expand: true}
  - {src: README.md, dst: /usr/share/doc/rohrpost/README.md}
  - {src: CHANGELOG.md, dst: /usr/share/doc/rohrpost/CHANGELOG.md}
  - {src: docs, dst: /usr/share/doc/rohrpost/docs, type: tree}
  - {src: examples, dst: /usr/share/doc/rohrpost/examples, type: tree}
scripts:
  postinstall: packaging/postinst
  preremove: packaging/prerm
  postremove: packaging/postrm
