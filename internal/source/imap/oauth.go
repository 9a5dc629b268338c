package imap

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"rohrpost/internal/component"
	"rohrpost/internal/spec"
)

type oauthConfig struct {
	Tenant       string      `yaml:"tenant" doc:"For Microsoft 365: the directory (tenant) id. It stands for token_url and scopes."`
	TokenURL     string      `yaml:"token_url" doc:"Where tokens are given out."`
	ClientID     string      `yaml:"client_id" required:"true" doc:"The application (client) id."`
	ClientSecret spec.Secret `yaml:"client_secret" doc:"The value of the application's secret."`
	Scopes       []string    `yaml:"scopes" doc:"The scopes to ask for."`
	RefreshToken spec.Secret `yaml:"refresh_token" doc:"For access in a user's name, where the application cannot have any of its own. The tokens that replace it are kept in the database, encrypted with it."`
	Expires      day         `yaml:"secret_expires" doc:"The day on which the secret ends. From 30 days before, the log warns and check fails."`
}

const (
	microsoftTokens = "https://login.microsoftonline.com/%s/oauth2/v2.0/token"
	microsoftScope  = "https://outlook.office365.com/.default"
	expiryNotice    = 30 * 24 * time.Hour
)

// tokens gets access tokens. A nil one gets none.
type tokens struct {
	oauthConfig

	env    component.Env
	client *http.Client

	mu     sync.Mutex
	token  *oauth2.Token
	warned time.Time
}

func newTokens(c oauthConfig, trust *tls.Config, env component.Env) (*tokens, error) {
	var faults spec.Faults
	if c.Tenant != "" {
		if c.TokenURL = cmp.Or(c.TokenURL, fmt.Sprintf(microsoftTokens, url.PathEscape(c.Tenant))); c.Scopes == nil {
			c.Scopes = []string{microsoftScope}
		}
	}
	if u, err := url.Parse(c.TokenURL); c.TokenURL == "" {
		faults.Add(errors.New(`give "tenant" for Microsoft 365, or else "token_url"`))
	} else if err != nil || u.Scheme != "https" && (u.Scheme != "http" || !isLocal(u.Hostname())) {
		faults.Add(errors.New("it must start with https://"), "token_url")
	}
	if c.ClientSecret == "" && c.RefreshToken == "" {
		faults.Add(errors.New(`give "client_secret"`))
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: trust.RootCAs}}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // the secret goes nowhere else
	return &tokens{oauthConfig: c, env: env, client: &http.Client{Transport: transport, CheckRedirect: stay}}, faults.Err()
}

func (t *tokens) get(ctx context.Context, timeout time.Duration) (string, error) {
	if t == nil {
		return "", nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.token.Valid() {
		return t.token.AccessToken, nil
	}
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, t.client), timeout)
	defer cancel()
	var err error
	if t.RefreshToken != "" {
		t.token, err = t.refresh(ctx)
	} else {
		t.token, err = (&clientcredentials.Config{ClientID: t.ClientID, ClientSecret: string(t.ClientSecret), TokenURL: t.TokenURL, Scopes: t.Scopes}).Token(ctx)
	}
	if _, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		return "", fmt.Errorf("no OAuth 2.0 token: %w; is the secret right, and has it not expired?", err)
	} else if err != nil {
		return "", fmt.Errorf("no OAuth 2.0 token: %w", err)
	}
	return t.token.AccessToken, nil
}

// refresh redeems the newest refresh token, and stores its successor before anything uses it.
func (t *tokens) refresh(ctx context.Context) (*oauth2.Token, error) {
	secret, name := sha256.Sum256([]byte("key "+t.RefreshToken)), sha256.Sum256([]byte("name "+t.RefreshToken))
	block, _ := aes.NewCipher(secret[:]) // the size is right
	box, _ := cipher.NewGCMWithRandomNonce(block)
	key := hex.EncodeToString(name[:])
	stored, err := t.env.Memory.Get(ctx, component.TokenSpace, key)
	if err != nil {
		return nil, err
	}
	sealed, _ := hex.DecodeString(stored)
	newest, _ := box.Open(nil, nil, sealed, nil) // none was stored yet
	grant := oauth2.Config{ClientID: t.ClientID, ClientSecret: string(t.ClientSecret), Endpoint: oauth2.Endpoint{TokenURL: t.TokenURL}}
	token, err := grant.TokenSource(ctx, &oauth2.Token{RefreshToken: cmp.Or(string(newest), string(t.RefreshToken))}).Token()
	if err != nil {
		return nil, err
	}
	return token, t.env.Memory.Put(context.WithoutCancel(ctx), component.TokenSpace, key, hex.EncodeToString(box.Seal(nil, nil, []byte(token.RefreshToken), nil)))
}

// forget drops a token that the mail server did not take.
func (t *tokens) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.token = nil
}

func (t *tokens) expiry() error {
	if t == nil || t.Expires.start.IsZero() || time.Until(t.Expires.start) > expiryNotice {
		return nil
	}
	return fmt.Errorf(`the client secret ends on %s; make a new one, and set "client_secret" and "secret_expires"`, t.Expires.start.Format(time.DateOnly))
}

// warnOfExpiry does so once a day.
func (t *tokens) warnOfExpiry(ctx context.Context) {
	err := t.expiry()
	if err == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.warned) > 24*time.Hour {
		t.warned = time.Now()
		t.env.Log.WarnContext(ctx, "a mailbox will stop working", "error", err)
	}
}

// xoauth2 is the SASL mechanism of Microsoft 365 and Gmail.
type xoauth2 struct{ user, token string }

func (x xoauth2) Start() (mechanism string, response []byte, err error) {
	return "XOAUTH2", []byte("user=" + x.user + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}

// Next acknowledges the details of a failure, after which the server refuses.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }
