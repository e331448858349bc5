package scaffold

// maxTemplateFiles stops a --source whose example has had a large folder, such as node_modules,
// added to it. The template has about a dozen files.
const maxTemplateFiles = 200
