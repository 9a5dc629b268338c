package engine

import (
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
)

var personSaid = i18n.Define("person_said", "{reason}", "{reason}")

// Advice says what kind of trouble has stopped a document, and what to do about it.
// The reason itself is in the words of whoever met it, which are mostly English.
// It is empty where a person stopped the document, or nothing is wrong.
func Advice(r *store.Record) i18n.Text {
	switch code := r.Reason.Code; {
	case code == unavailable:
		return i18n.Text{
			EN: "Something that it needs cannot be reached. It goes on by itself once that works again.",
			DE: "Ein benötigtes System ist nicht erreichbar. Es geht von selbst weiter, sobald es wieder antwortet.",
		}
	case code == willRetry:
		return i18n.Text{
			EN: "An error that may pass. It is tried again by itself.",
			DE: "Ein vielleicht vorübergehender Fehler. Es wird von selbst erneut versucht.",
		}
	case r.State != doc.Failed || code == personSaid || code == stoppedBy:
		return i18n.Text{}
	case code == gaveUp:
		return i18n.Text{
			EN: "An error did not pass. Have its cause mended, and retry.",
			DE: "Ein Fehler hält an. Bitte die Ursache beheben lassen und erneut versuchen.",
		}
	case strings.Contains(r.Reason.String(), "the setting is limits."):
		return i18n.Text{
			EN: "It is past a limit. Send in a smaller file, or have the limit raised.",
			DE: "Eine Obergrenze ist überschritten. Bitte eine kleinere Datei einliefern oder die Grenze anheben lassen.",
		}
	case r.Phase <= store.Reading:
		return i18n.Text{
			EN: "The file could not be read. If it is damaged, ask its sender for a sound copy; if not, tell your administrator.",
			DE: "Die Datei ließ sich nicht lesen. Ist sie beschädigt, bitte beim Absender neu anfordern; sonst die Administration verständigen.",
		}
	case r.Phase < store.Exporting:
		return i18n.Text{
			EN: "A step could not process it. If the file is damaged or locked, ask for another; if not, tell your administrator.",
			DE: "Ein Schritt konnte es nicht verarbeiten. Ist die Datei beschädigt oder gesperrt, bitte neu anfordern; sonst die Administration verständigen.",
		}
	}
	return i18n.Text{
		EN: "It could not be delivered to its target. Have the cause mended, and retry.",
		DE: "Die Übergabe an das Ziel ist gescheitert. Bitte die Ursache beheben lassen und erneut versuchen.",
	}
}
