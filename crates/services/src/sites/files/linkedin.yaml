url: https://www.linkedin.com
hosts: [linkedin.com, "*.linkedin.com"]
walls:
  - {role: heading, name: ["*quick security check*", "*quick verification*", "Check your LinkedIn app*"]}
login:
  steps:
    - open: /login
    - {type: {role: textbox, name: Email or phone}, text: "{username}"}
    - {type: {role: textbox, name: Password}, text: "{password}"}
    - click: {role: button, name: Sign in}
  code:
    - {type: {role: [textbox, spinbutton], name: "*code*"}, text: "{code}"}
    - click: {role: button, name: Submit}
  signedIn: {role: link, name: "My Network*"}
  refused: {role: alert, text: ["*wrong email or password*", "*not the right password*", "*isn*t valid*"]}
posts:
  item: {role: article}
  fields: {author: {role: link}}
comments:
  item: {css: article, within: {role: article}}
  fields: {author: {role: link}}
profile:
  display_name: {role: heading, within: {role: main}}
  followers: {text: "* followers", within: {role: main}}
  avatar_url: {role: img, name: "*profile photo*", within: {role: main}}
search:
  - open: /search/results/all/?keywords={query}
post:
  - open: /feed/
  - click: {role: button, name: "Start a post*"}
  - {type: {role: textbox, name: Text editor for creating content}, text: "{text}"}
  - click: {role: button, name: Post, within: {role: dialog}}
  - gone: {role: textbox, name: Text editor for creating content, within: {role: dialog}}
comment:
  - {click: {role: button, name: Comment, first: true}, inPost: true}
  - {type: {role: textbox, name: "Text editor for creating*"}, text: "{text}", inPost: true}
  - {click: {role: button, name: [Comment, Post], within: {role: form}}, inPost: true}
# The name stays the same once it is pressed, and a second press would take the like back.
like:
  - {click: {role: button, name: [React Like, Like], css: ":not([aria-pressed=true])", first: true}, inPost: true}
repost:
  - {click: {role: button, name: Repost}, inPost: true}
  - click: {role: [button, menuitem], name: "Repost Instantly*"}
follow:
  - click: {role: button, name: [Follow, "Follow *"], css: "main section:first-of-type *"}
unfollow:
  - click: {role: button, name: ["Following*", "Unfollow *"], css: "main section:first-of-type *"}
  - click: {role: button, name: Unfollow, within: {role: [dialog, alertdialog]}}
dm:
  - open: /messaging/thread/new/
  - {type: {role: [combobox, textbox], name: ["Enter message recipients", "Type a name*"]}, text: "{recipient}"}
  - click: {role: option, name: ["{recipient}", "{recipient} •*"]}
  - {type: {role: textbox, name: "Write a message*"}, text: "{text}"}
  - click: {role: button, name: Send}
