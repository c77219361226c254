"""ED-VTG: Pramanick et al., "Enrich and Detect", ICCV 2025. docs/reference/edvtg.md maps it to these modules."""
