# For a page that is on no site's hosts. These walls count on every site.
walls:
  - {role: iframe, name: ["*challenge*", "*verification*", "*arkose*", "*hcaptcha*", "*security check*"]}
  - role: heading
    name: ["*verify you are human*", "*verify that you are human*", "*not a robot*", "captcha*",
           "security check*", "security verification*", "verify your identity*", "unusual activity*"]
  - {role: checkbox, name: ["*not a robot*", "*am human*", "*are human*"]}
posts:
  item: {role: article}
  fields: {author: {role: link}}
comments:
  item: {role: [article, listitem], within: {role: [region, list, feed], name: ["*comments*", "*replies*"]}}
  fields: {author: {role: link}}
profile:
  username: {role: heading}
  followers: {text: "* followers"}
  following: {text: "* following"}
search:
  - {type: {role: [searchbox, combobox, textbox], name: "search*"}, text: "{query}", submit: true}
post:
  - {type: {role: textbox, name: ["*post*", "what*", "*compose*"]}, text: "{text}"}
  - click: {role: button, name: [Post, Publish, Share, Tweet]}
comment:
  - {click: {role: button, name: ["Reply*", "Comment*"], first: true}, inPost: true}
  - {type: {role: textbox, name: ["*reply*", "*comment*"]}, text: "{text}"}
  - click: {role: button, name: [Send, Submit, Post reply, Post comment]}
like:
  - {click: {role: button, name: ["Like", "Like *"]}, inPost: true}
repost:
  - {click: {role: button, name: ["Repost", "Retweet"]}, inPost: true}
  - {click: {role: menuitem, name: ["Repost", "Retweet"]}, optional: true}
follow:
  - click: {role: button, name: ["Follow", "Follow @*"]}
unfollow:
  - click: {role: button, name: ["Following*", "Unfollow*"]}
  - {click: {role: [button, menuitem], name: Unfollow, within: {role: [dialog, alertdialog, menu]}}, optional: true}
