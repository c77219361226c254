"""ED-VTG: Pramanick et al., "Enrich and Detect", ICCV 2025. docs/edvtg.md maps its equations to these modules."""
