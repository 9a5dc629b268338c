package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"rohrpost/internal/audit"
	"rohrpost/internal/durable"
)

func auditCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "audit", Short: "Verify the history and the originals, or export a period"}
	cmd.AddCommand(auditVerifyCommand(a), auditExportCommand(a))
	return cmd
}

func auditVerifyCommand(a *app) *cobra.Command {
	var earlier string
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Find edited or missing history entries, and changed or missing originals",
		Args:  cobra.NoArgs,
		RunE: a.withRecords(func(cmd *cobra.Command, _ []string, in *installation) error {
			if err := inUse(cmd.Context(), in.Store()); err != nil {
				return err
			}
			result, err := audit.Verify(cmd.Context(), in.Engine, earlier, func(problem string) { cmd.Println(plain(problem)) })
			switch {
			case err != nil:
				return err
			case result.Problems > 0:
				return fmt.Errorf("problems found: %d", result.Problems)
			}
			cmd.Printf("%d history entries and %d originals are as they were written.\nHead: %s\n", result.Entries, result.Originals, result.Head)
			return nil
		}),
	}
	cmd.Flags().StringVar(&earlier, "head", "", "the head that an earlier run printed; it must still be in the chain")
	return cmd
}

func auditExportCommand(a *app) *cobra.Command {
	var from, to string
	cmd := &cobra.Command{
		Use:     "export FILE",
		Short:   "Write a period's originals, changes and receipts into a ZIP file",
		Example: "  rohrpost audit export --from 2027-01-01 --to 2027-03-31 q1.zip",
		Args:    cobra.ExactArgs(1),
		RunE: a.withRecords(func(cmd *cobra.Command, args []string, in *installation) error {
			period, err := audit.ParsePeriod(from, to)
			if err == nil {
				err = inUse(cmd.Context(), in.Store())
			}
			if err != nil {
				return err
			}
			var documents int
			err = durable.WriteNew(args[0], func(w io.Writer) (err error) {
				documents, err = audit.Export(cmd.Context(), w, in.Engine, period, systemLanguage())
				return err
			})
			if err == nil {
				cmd.Printf("Wrote %s, with %d documents.\n", args[0], documents)
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&from, "from", "1970-01-01", "the first `day`")
	cmd.Flags().StringVar(&to, "to", time.Now().Format(time.DateOnly), "the last `day`")
	return cmd
}
