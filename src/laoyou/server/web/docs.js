/** The API's description, to read and to try. With no validator, Swagger UI calls no other site. */
const swagger = Reflect.get(window, "SwaggerUIBundle");
swagger({ url: "/openapi.json", dom_id: "#docs", validatorUrl: null });
