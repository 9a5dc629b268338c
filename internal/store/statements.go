package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"

	"modernc.org/sqlite"
)

// mostStatements is more than all of ours and River's that are run again and again.
const mostStatements = 96

// openCaching returns a SQLite pool whose connections keep their statements
// compiled, as PostgreSQL's driver does by itself. Compiling a short query costs
// several times more than running it.
func openCaching(dsn string) (*sql.DB, error) {
	connector, err := sqlite.NewConnector(dsn)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(cachingConnector{connector}), nil
}

type cachingConnector struct{ driver.Connector }

func (c cachingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn, ok := opened.(sqliteConn)
	if !ok {
		return nil, fmt.Errorf("%T is not the connection that was expected", opened)
	}
	return &cachingConn{conn, map[string]statement{}}, nil
}

type (
	sqliteConn interface {
		driver.Conn
		driver.ConnBeginTx
		driver.ConnPrepareContext
		driver.SessionResetter
		driver.Validator
	}
	statement interface {
		driver.Stmt
		driver.StmtExecContext
		driver.StmtQueryContext
	}
)

type cachingConn struct {
	sqliteConn

	idle map[string]statement // by query; one whose rows are being read is not among them
}

func (c *cachingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.borrow(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := s.ExecContext(ctx, args)
	c.giveBack(query, s, err)
	return result, err
}

func (c *cachingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.borrow(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := s.QueryContext(ctx, args)
	if err != nil {
		c.giveBack(query, s, err)
		return nil, err
	}
	return borrowedRows{rows, c, query, s}, nil
}

type borrowedRows struct {
	driver.Rows

	conn      *cachingConn
	query     string
	statement statement
}

func (r borrowedRows) Close() error {
	err := r.Rows.Close()
	r.conn.giveBack(r.query, r.statement, err)
	return err
}

func (c *cachingConn) borrow(ctx context.Context, query string) (statement, error) {
	if s := c.idle[query]; s != nil {
		delete(c.idle, query)
		return s, nil
	}
	prepared, err := c.PrepareContext(ctx, query)
	s, _ := prepared.(statement) // the driver's all are
	return s, err
}

// giveBack keeps a statement for its next use, unless the last one failed.
func (c *cachingConn) giveBack(query string, s statement, failure error) {
	if failure != nil || c.idle[query] != nil {
		_ = s.Close() // it would only repeat the failure
		return
	}
	if len(c.idle) >= mostStatements {
		c.forget()
	}
	c.idle[query] = s
}

func (c *cachingConn) forget() {
	for _, s := range c.idle {
		_ = s.Close() // it last ran well
	}
	clear(c.idle)
}

func (c *cachingConn) Close() error {
	c.forget()
	return c.sqliteConn.Close()
}
