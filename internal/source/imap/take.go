package imap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"golang.org/x/sync/errgroup"

	"rohrpost/internal/component"
	"rohrpost/internal/fault"
	"rohrpost/internal/mail"
)

// The spaces of the memory.
const (
	cursorSpace  = "imap.cursor"
	contentSpace = "imap.content"
)

const (
	// Mails are fetched and committed together up to these bounds.
	groupMails = 100
	groupBytes = 32 << 20
	// backlogAge is from when on mails are not taken unasked by a source that is new.
	backlogAge = 14 * 24 * time.Hour
)

// taker is the state of one Collect or Watch.
type taker struct {
	*source

	inbox    component.Inbox
	pause    time.Duration
	validity uint32
	// settled are the mails beyond the cursor that need nothing more. There are
	// such while an earlier one has to be tried again.
	settled map[imap.UID]bool
	// suspects are the mails in which a connection broke, which is how some servers
	// refuse a corrupt one. They are fetched last and singly.
	suspects map[imap.UID]bool
}

func (s *source) newTaker(inbox component.Inbox) *taker { return &taker{source: s, inbox: inbox} }

func (s *source) cursorKey() string {
	return s.env.Scenario + " " + s.mailbox() + " " + s.fingerprint()
}

// look takes all that is new. A mail that makes trouble does not hold up the others.
func (t *taker) look(ctx context.Context, c *connection) error {
	uids, err := t.findNew(ctx, c)
	if err != nil {
		return err
	}
	var trouble error
	for _, group := range t.groups(uids) {
		err := t.takeAll(ctx, c, slices.DeleteFunc(group, func(uid imap.UID) bool { return t.settled[uid] }))
		var reached imap.UID
		for ; len(uids) > 0 && t.settled[uids[0]]; uids = uids[1:] {
			reached = uids[0]
			delete(t.settled, reached)
			delete(t.suspects, reached)
		}
		if reached > 0 {
			err = cmp.Or(err, t.saveCursor(ctx, reached))
		}
		if trouble = cmp.Or(trouble, err); c.isLost() || ctx.Err() != nil || fault.ClassOf(err) == fault.ClassUnavailable {
			return cmp.Or(trouble, ctx.Err())
		}
	}
	if trouble == nil && len(uids) > 0 {
		return withheld(c, slices.DeleteFunc(uids, func(uid imap.UID) bool { return t.settled[uid] }))
	}
	return trouble
}

// withheld finds the mails for which the server has sent neither content nor an
// error. That is right only for one that was removed meanwhile.
func withheld(c *connection, uids []imap.UID) error {
	there, err := search(c, imap.SearchCriteria{UID: []imap.UIDSet{imap.UIDSetNum(uids...)}})
	if len(there) > 0 {
		return fmt.Errorf("the server lists mail %d, but sends nothing of it", there[0])
	}
	return err
}

func (t *taker) groups(uids []imap.UID) [][]imap.UID {
	var sound, suspect []imap.UID
	for _, uid := range uids {
		if t.suspects[uid] {
			suspect = append(suspect, uid)
		} else {
			sound = append(sound, uid)
		}
	}
	return slices.AppendSeq(slices.Collect(slices.Chunk(sound, groupMails)), slices.Chunk(suspect, 1))
}

// saveCursor may set back that of another instance, which only costs a second look.
func (t *taker) saveCursor(ctx context.Context, uid imap.UID) error {
	return t.env.Memory.Put(ctx, cursorSpace, t.cursorKey(), fmt.Sprint(t.validity, uid))
}

// findNew opens the folder afresh, as only that tells whether it was renumbered.
func (t *taker) findNew(ctx context.Context, c *connection) ([]imap.UID, error) {
	saved, err := t.env.Memory.Get(ctx, cursorSpace, t.cursorKey())
	if err != nil {
		return nil, err
	}
	folder, err := t.open(c, t.Mark == "none" && t.MoveTo == "" && !t.Delete)
	if err != nil {
		return nil, err
	}
	if folder.UIDValidity != t.validity || t.settled == nil {
		t.validity, t.settled, t.suspects = folder.UIDValidity, map[imap.UID]bool{}, map[imap.UID]bool{}
	}
	var validity uint32
	var last imap.UID
	if _, err := fmt.Sscan(saved, &validity, &last); err != nil {
		if err := t.refuseBacklog(c); err != nil {
			return nil, err
		}
	} else if validity != t.validity {
		t.env.Log.WarnContext(ctx, "the folder was renumbered; its mails are compared with those taken before", "mailbox", t.mailbox())
	}
	if validity != t.validity {
		last = 0
		if err := t.saveCursor(ctx, last); err != nil {
			return nil, err
		}
	}
	if folder.NumMessages == 0 {
		return nil, nil
	}
	uids, err := search(c, imap.SearchCriteria{UID: []imap.UIDSet{{{Start: last + 1}}}, Since: t.Since.start})
	return slices.DeleteFunc(uids, func(uid imap.UID) bool { return uid <= last }), err // "n:*" always has the last mail
}

func search(c *connection, criteria imap.SearchCriteria) ([]imap.UID, error) {
	criteria.NotFlag = []imap.Flag{imap.FlagDeleted}
	found, err := c.UIDSearch(&criteria, nil).Wait()
	if err != nil {
		return nil, fmt.Errorf("search: %w", err)
	}
	return slices.Sorted(slices.Values(found.AllUIDs())), nil
}

// refuseBacklog keeps invoices that were paid long ago from being booked again.
func (s *source) refuseBacklog(c *connection) error {
	if !s.Since.start.IsZero() {
		return nil
	}
	old, err := search(c, imap.SearchCriteria{Before: time.Now().Add(-backlogAge)})
	if len(old) > 0 {
		return fmt.Errorf(`nothing is taken, as the folder has mails that are more than two weeks old (%d); set "since" to the first day that you want, such as %s`,
			len(old), time.Now().Format(time.DateOnly))
	}
	return err
}

var headerOnly = &imap.FetchOptions{
	UID: true, RFC822Size: true,
	BodySection: []*imap.FetchItemBodySection{{Specifier: imap.PartSpecifierHeader, HeaderFields: []string{"From", "Subject"}, Peek: true}},
}

// takeAll settles the mails that it can, and returns the first trouble.
func (t *taker) takeAll(ctx context.Context, c *connection, uids []imap.UID) error {
	if len(uids) == 0 {
		return nil
	}
	headers, trouble := c.Fetch(imap.UIDSetNum(uids...), headerOnly).Collect()
	if isRefusal(trouble) && len(uids) > 1 { // find the one that it is about
		trouble = nil
		for _, uid := range uids {
			trouble = cmp.Or(trouble, t.takeAll(ctx, c, []imap.UID{uid}))
		}
		return trouble
	} else if trouble != nil {
		return fmt.Errorf("read the header of mail %d: %w", uids[0], trouble)
	}
	var group []*letter
	var size int64
	for _, h := range headers {
		if len(h.BodySection) == 0 || !slices.Contains(uids, h.UID) { // news of a flag
			continue
		}
		l := &letter{uid: h.UID, size: h.RFC822Size, Header: mail.ReadHeader(h.BodySection[0].Bytes)}
		if !t.takes(l.Header) {
			t.settled[l.uid] = true
			continue
		}
		if group, size = append(group, l), size+l.size; size > groupBytes {
			trouble, group, size = cmp.Or(trouble, t.take(ctx, c, group)), nil, 0
		}
	}
	return cmp.Or(trouble, t.take(ctx, c, group))
}

// take stores mails and only then lets go of them.
func (t *taker) take(ctx context.Context, c *connection, letters []*letter) error {
	if len(letters) == 0 {
		return nil
	}
	spool, err := newSpool(int64(t.env.Limits.FileSize))
	if err != nil {
		return err
	}
	defer spool.close()
	trouble := spool.fetch(c, letters)
	pending := func(l *letter) bool { return !l.ready }
	if i := slices.IndexFunc(letters, pending); i >= 0 && trouble != nil {
		t.suspects[letters[i].uid] = true
	}
	letters = slices.DeleteFunc(letters, pending)
	var answers []error
	c.wire.rest(func() { answers, err = t.offer(ctx, letters) })
	var stored []imap.UID
	for i, answer := range answers {
		switch {
		case answer == nil:
			stored = append(stored, letters[i].uid)
		case fault.ClassOf(answer) == fault.ClassPermanent: // it is on record as failed, and stays as it is
			t.settled[letters[i].uid] = true
		default:
			trouble = cmp.Or(trouble, answer)
		}
	}
	if len(stored) > 0 {
		if err := t.letGo(c, imap.UIDSetNum(stored...)); err != nil {
			return cmp.Or(trouble, fmt.Errorf("mails were stored, but could not be marked or moved: %w", err))
		}
	}
	for _, uid := range stored {
		t.settled[uid] = true
	}
	return cmp.Or(err, trouble)
}

func (t *taker) offer(ctx context.Context, letters []*letter) ([]error, error) {
	deliveries := make([]component.Delivery, len(letters))
	var claims errgroup.Group // at once, so that they share a commit
	for i, l := range letters {
		claims.Go(func() error {
			key, err := t.keyOf(ctx, l)
			deliveries[i] = l.delivery(key, t.Priority)
			return err
		})
	}
	if err := claims.Wait(); err != nil || len(letters) == 0 {
		return nil, err
	}
	return t.inbox.Accept(ctx, deliveries...), nil
}

// keyOf names a mail by its place. One whose bytes were seen before the folder was
// renumbered keeps the key that it had then, so the inbox knows whether it has it.
func (t *taker) keyOf(ctx context.Context, l *letter) (string, error) {
	place := fmt.Sprint(t.validity, l.uid)
	if l.checksum != "" {
		first, err := t.env.Memory.Claim(ctx, contentSpace, place, t.mailbox()+" "+l.checksum)
		if err != nil {
			return "", err
		}
		if !strings.HasPrefix(first[0], fmt.Sprint(t.validity, " ")) {
			place = first[0]
		}
	}
	// The checksum guards against a server that reuses numbers without saying so.
	return "imap " + t.mailbox() + " " + place + " " + l.checksum, nil
}

var marks = map[string]imap.Flag{"seen": imap.FlagSeen, "flagged": imap.FlagFlagged}

func (t *taker) letGo(c *connection, uids imap.UIDSet) error {
	if flag, wanted := marks[t.Mark]; wanted {
		if err := c.flag(uids, flag); err != nil {
			return err
		}
	}
	if t.Delete {
		return c.remove(uids)
	}
	if t.MoveTo == "" {
		return nil
	}
	err := c.move(uids, t.MoveTo)
	if isRefusal(err) {
		if made := c.Create(t.MoveTo, nil).Wait(); c.move(uids, t.MoveTo) != nil {
			return errors.Join(err, made)
		}
		return nil
	}
	return err
}

func (c *connection) flag(uids imap.UIDSet, flag imap.Flag) error {
	return c.Store(uids, &imap.StoreFlags{Op: imap.StoreFlagsAdd, Silent: true, Flags: []imap.Flag{flag}}, nil).Close()
}

// move does without the library's stand-in for MOVE, which deletes even if the copy failed.
func (c *connection) move(uids imap.UIDSet, folder string) error {
	if c.Caps().Has(imap.CapMove) {
		_, err := c.Move(uids, folder).Wait()
		return err
	}
	if _, err := c.Copy(uids, folder).Wait(); err != nil {
		return err
	}
	return c.remove(uids)
}

// remove leaves mails marked as deleted where the server could only purge them
// together with those that others have marked.
func (c *connection) remove(uids imap.UIDSet) error {
	if err := c.flag(uids, imap.FlagDeleted); err != nil || !c.Caps().Has(imap.CapUIDPlus) {
		return err
	}
	return c.UIDExpunge(uids).Close()
}
