package pdf

import (
	"slices"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"rohrpost/internal/pdf/object"
)

// needsDressing reports whether a page has form fields that leave it to the viewer
// to show their values, as programs that fill in forms often do.
func (d *Document) needsDressing(p page) bool {
	stale := object.As[object.Bool](d.file, d.file.Dict(d.catalog()["AcroForm"])["NeedAppearances"])
	return slices.ContainsFunc(d.annotations(p), func(a object.Dict) bool {
		return d.file.Name(a["Subtype"]) == "Widget" && (bool(stale) || a["AP"] == nil)
	})
}

// dressFields gives a page's form fields the looks of their values.
func (s *session) dressFields(p requests.Page) {
	form := call(s, s.FPDFDOC_InitFormFillEnvironment, requests.FPDFDOC_InitFormFillEnvironment{Document: s.document, FormFillInfo: noViewer}).FormHandle
	call(s, s.FORM_OnAfterLoadPage, requests.FORM_OnAfterLoadPage{Page: p, FormHandle: form})
	call(s, s.FORM_OnBeforeClosePage, requests.FORM_OnBeforeClosePage{Page: p, FormHandle: form})
	call(s, s.FPDFDOC_ExitFormFillEnvironment, requests.FPDFDOC_ExitFormFillEnvironment{FormHandle: form})
}

// noViewer has the callbacks that PDFium requires.
var noViewer = structs.FPDF_FORMFILLINFO{
	FFI_Invalidate:         func(references.FPDF_PAGE, float64, float64, float64, float64) {},
	FFI_SetCursor:          func(enums.FXCT) {},
	FFI_SetTimer:           func(int, func(int)) int { return 0 },
	FFI_KillTimer:          func(int) {},
	FFI_GetLocalTime:       func() structs.FPDF_SYSTEMTIME { return structs.FPDF_SYSTEMTIME{} },
	FFI_GetPage:            func(references.FPDF_DOCUMENT, int) *references.FPDF_PAGE { return nil },
	FFI_GetRotation:        func(references.FPDF_PAGE) enums.FPDF_PAGE_ROTATION { return enums.FPDF_PAGE_ROTATION_NONE },
	FFI_ExecuteNamedAction: func(string) {},
}
