/** HCL reads JSON's strings, except that `${` and `%{` would start a template. */
export const quoted = (text: string): string => JSON.stringify(text).replace(/([$%])\{/g, '$1$1{');
