"""What a declaration is made of: parameters, columns, plans, errors, templates and the registry."""
